#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
#
# The grammar, against the tables in testsuite/syntax. Each line of accepted.txt parses, and prints
# as text that parses to the same. Each of refused.txt gets the column and message after its tab.
# The statements on the two sides of a tab in same.txt mean the same.
set -eu
# shellcheck source=testsuite/lib.sh
. "$SRCDIR/testsuite/lib.sh"
tables=$SRCDIR/testsuite/syntax
tab=$(printf '\t')

parse() {
	"$TAP" --vm="$KERNEL" -p1 -w -e "$@"
}

while IFS= read -r script; do
	printed=$(parse "$script") || fail "refused: $script"
	[ "$(parse "$printed")" = "$printed" ] || fail "does not print back: $script"
done <"$tables/accepted.txt"

while IFS=$tab read -r script wanted; do
	if said=$(parse "$script" 2>&1); then fail "accepted: $script"; fi
	case $said in
	"<input>:1:${wanted%%:*}: error:${wanted#*:}"*) ;;
	*) fail "for: $script; wanted: $wanted; got: $said" ;;
	esac
done <"$tables/refused.txt"

body() {
	parse "function f() { $1
}" '1 + 2' "\"\\"
}

while IFS=$tab read -r left right; do
	printed=$(body "$left") || fail "refused: $left"
	[ "$printed" = "$(body "$right")" ] || fail "$left is read as: $printed"
done <"$tables/same.txt"

parse 'probe a { x ? y : z = 1 private = 2 }' --compatible=2.9 >old
expect_lines old 'probe a {' '  x ? y : (z = 1);' '  private = 2;' '}'
parse 'probe a.{b,c(1)}.{d?,e} if (f) {}' >braces
expect_lines braces 'probe a.b.d ? if (f), a.b.e if (f), a.c(1).d ? if (f), a.c(1).e if (f) {}'
