#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
#
# Standard input reaches a script's input probes, and is otherwise left for the next reader.
# on: x86_64
# shellcheck source=testsuite/lib.sh
. "$SRCDIR/testsuite/lib.sh"

printf 'one\ntwo\n' >input
expect_status 0 "$TAP" --vm="$KERNEL" -e '
global keys
probe input.char { keys++ }
probe input.line { printf("%d %s\n", isinstr(line, "one"), substr(line, 0, 3)); if (isinstr(line, "two")) exit() }
probe end { println(keys >= 7) }' <input
expect_lines stdout '1 one' '0 two' 1

{ "$TAP" --vm="$KERNEL" -e 'probe timer.ms(50) { exit() }' && cat; } <input >rest
expect_lines rest one two
