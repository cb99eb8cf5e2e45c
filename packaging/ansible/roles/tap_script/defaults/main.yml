# SPDX-License-Identifier: GPL-2.0-or-later
# tap_name has no default. It is the NAME that was given to tap -p4 -m.

# started, collected (which changes nothing on the board), stopped or absent.
tap_state: started

# Searched, at any depth, for the NAME.ko that was built for each board's kernel.
tap_modules: "{{ lookup('env', 'PWD') }}/modules"

# Gets HOST/NAME.out, with the script's output, and HOST/NAME.log, with its warnings and errors.
tap_results: "{{ lookup('env', 'PWD') }}/results"

# Values for the script's globals, by name, and a list of words for staprun.
tap_globals: {}
tap_options: []
