#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
#
# A layer includes only those below it, and each outside interface is kept to one place.
set -eu
# shellcheck source=testsuite/lib.sh
. "$SRCDIR/testsuite/lib.sh"
work=$PWD
cd "$SRCDIR"

layers='common; diag; ast target; debuginfo parse regex; provider library;
	elaborate emit build run; driver'

grep -rE --include='*.[chly]' '^#include "[a-z_]+/' common translator | awk -F '[/":]' -v layers="$(echo "$layers" | tr '\n' ' ')" '
	BEGIN {
		for (level = split(layers, levels, ";"); level > 0; level--)
			for (i = split(levels[level], names, " "); i > 0; i--)
				height[names[i]] = level
	}
	{ from = $1 == "common" ? $1 : $2; split($0, quoted, "[\"]"); split(quoted[2], path, "/"); to = path[1] }
	!(from in height) { print $0 ": " from " is in no layer" }
	to in height && to != from && height[to] >= height[from] { print $0 ": " to " is not below " from }
' >"$work/faults"

# confine REGEX DIRECTORY: no other directory's C matches.
confine() {
	grep -rE --include='*.[chly]' "$1" common translator runtime staprun | grep -v "^$2/" |
		sed "s,\$,: belongs in $2," >>"$work/faults"
}
confine '^#include <(elfutils/|bpf/|libelf|gelf|dwarf)' translator/debuginfo
confine '^#.*LINUX_VERSION_CODE' runtime/compat

# What runs on a target is built without the translator.
grep -rE --include='*.[ch]' '^#include "(common|translator)/' runtime staprun >>"$work/faults" || :

cat "$work/faults"
[ ! -s "$work/faults" ] || fail "the layers are crossed"
