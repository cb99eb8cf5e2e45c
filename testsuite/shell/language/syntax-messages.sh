#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
#
# What errors look like: several in a run, none that follows from another, carets and macro chains.
set -eu
# shellcheck source=testsuite/lib.sh
. "$SRCDIR/testsuite/lib.sh"

cat >bad.stp <<'END'
@define half(x) %( @x / / 2 %)
probe begin {
	if (a) { b = } else c
	printf("é%d", 1 2,
	       3)
	x = @half(4)
	y = @cuont(z)
}
function f( { return 1 }
probe end { print(a %(b)) }
END
head -n 9 bad.stp >several.stp
expect_status 1 "$TAP" --vm="$KERNEL" -p1 several.stp
expect_lines stderr \
	"several.stp:3:15: error: expected an expression, but found '}'" \
	'    3 | 	if (a) { b = } else c' \
	'      | 	             ^' \
	"several.stp:4:19: error: expected ')' or ',', but found '2'" \
	'    4 | 	printf("é%d", 1 2,' \
	'      | 	                ^' \
	"several.stp:1:25: error: expected an expression, but found '/'" \
	'    1 | @define half(x) %( @x / / 2 %)' \
	'      |                         ^' \
	"several.stp:6:6: note: in expansion of macro '@half'" \
	'    6 | 	x = @half(4)' \
	'      | 	    ^~~~~' \
	"several.stp:7:6: error: unknown operator or macro '@cuont'" \
	'    7 | 	y = @cuont(z)' \
	'      | 	    ^~~~~~' \
	"tap: note: did you mean '@count'?" \
	"several.stp:9:13: error: expected a name or ')', but found '{'" \
	'    9 | function f( { return 1 }' \
	'      |             ^'

expect_status 1 "$TAP" --vm="$KERNEL" -p1 --color=always bad.stp
expect_match stderr "for a remainder, write '% \\('"
expect_match stderr "$(printf '\033')\\[1;31merror"
