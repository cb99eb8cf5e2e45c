#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
#
# Every public function is named on a "# checks:" line of a test that runs scripts and calls it, and
# each of its forms is called by such a test.
set -eu
# shellcheck source=testsuite/lib.sh
. "$SRCDIR/testsuite/lib.sh"

# audit FUNCTIONS TEST...: prints what is wrong.
audit() {
	awk -f "$SRCDIR/testsuite/tools/audit-checks.awk" "$@" | sort
}

# The audit itself must not be satisfied by what only looks like a call.
printf '%s\n' 'called:long(a:long, b:string)' 'called()' 'commented()' 'defined()' 'member()' \
	'quoted()' 'unclaimed()' >sample
cat >sample.stp <<'END'
 # checks: called commented defined member quoted unknown
function defined() { called(unclaimed(1, 2), "a, b # )" . "\" quoted()") } # commented()
probe timer.member(1) { defined() /* commented()
	commented() */ } // commented()
END
sed -i 's/^ //' sample.stp
audit sample sample.stp >found
expect_lines found 'no test checks commented' 'no test checks defined' 'no test checks member' \
	'no test checks quoted' 'no test checks unclaimed' \
	'no test that checks called calls it with 0 arguments' \
	'sample.stp does not call commented' 'sample.stp does not call defined' \
	'sample.stp does not call member' 'sample.stp does not call quoted' \
	'sample.stp names unknown, which is no public function'

expect_status 0 "$TAP" --vm="$KERNEL" --dump-functions
expect_match stdout '^pid:'
# The abuse calls everything and checks no value.
find "$SRCDIR/testsuite/guest" "$SRCDIR/testsuite/shell" -type f ! -name abuse.sh \
	-exec grep -l '^# checks:' {} + >tests
set --
while IFS= read -r test; do set -- "$@" "$test"; done <tests
audit stdout "$@" >found
[ ! -s found ] || { cat found && fail 'functions lack checks; see "Checking the library" in docs/testing.md'; }
