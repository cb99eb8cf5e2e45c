#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
#
# The tutorial's commands, run in one shell as a reader would, print what it shows.
# timeout: 600
# shellcheck source=testsuite/lib.sh
. "$SRCDIR/testsuite/lib.sh"

mkdir examples
cp -r "$SRCDIR/examples/tutorial" examples
awk -v here="$PWD" '
	/^```sh$/ { kind = "sh"; print "{"; step++; next }
	/^```stp$/ { kind = "stp"; print "cat >leak.stp <<\\END"; next }
	/^```text$/ { kind = "text"; next }
	/^```$/ { print kind == "sh" ? "} >\"" here "/printed." step "\"" : kind == "stp" ? "END" : ""; kind = ""; next }
	kind == "text" { print >("shown." step) }
	kind == "sh" || kind == "stp"' "$SRCDIR/docs/tutorial.md" >session.sh
expect_status 0 sh -e session.sh
expect_no_match stderr 'warning:|WARNING'

# With three dots, each line that is shown is a pattern which some printed line must match.
[ -e shown.9 ] || fail 'the commands were not found'
for shown in shown.*; do
	printed=printed.${shown#*.}
	sed -i 's/ $//' "$printed"
	grep -qF ... "$shown" || diff "$shown" "$printed" || fail "$printed is not as shown"
	sed 's/[][\\.*+?(){}|^$]/\\&/g; s/\\\.\\\.\\\./.*/g' "$shown" >patterns
	while IFS= read -r pattern; do expect_match "$printed" "^$pattern\$"; done <patterns
done
