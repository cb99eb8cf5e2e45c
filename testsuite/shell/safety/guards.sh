#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
#
# Each guarantee of docs/safety.md cites just the tests that guards/list puts to the proof, and each
# edit of that list still finds its guard.
# shellcheck source=testsuite/lib.sh
. "$SRCDIR/testsuite/lib.sh"
list=$SRCDIR/testsuite/guards/list

awk -F ' *[|] *' '
	/^## / { in_table = $0 == "## Guarantees" }
	in_table && NF == 5 && $2 != "Guarantee" {
		gsub("`", "", $4)
		for (i = split($4, tests, ", "); i > 0; i--) print $2 ": " tests[i]
		if ($4 == "") print $2 ": no test"
	}' "$SRCDIR/docs/safety.md" | grep -v '^---' | sort -u >cited
awk '$1 == "=" { guarantee = substr($0, 3) } /^[a-z]/ { print guarantee ": " $1 }' "$list" | sort -u >proven
diff cited proven || fail "docs/safety.md (<) and testsuite/guards/list (>) differ"

grep '^[a-z]' "$list" >guards || fail "the list is empty"
while read -r test _ file script; do
	[ -f "$SRCDIR/testsuite/$test" ] || fail "there is no test $test"
	sed -e "$script" "$SRCDIR/$file" >edited || fail "cannot edit $file"
	! cmp -s edited "$SRCDIR/$file" || fail "$file no longer has the guard of: $script"
done <guards
