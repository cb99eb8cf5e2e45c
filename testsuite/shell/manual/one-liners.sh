#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
#
# Each one-liner builds for ARM without debuginfo or warnings, and has something to say of a workload.
# shellcheck source=testsuite/lib.sh
. "$SRCDIR/testsuite/lib.sh"

sed -n 's/^tap //p' "$SRCDIR/docs/one-liners.md" | grep '^-' >lines
[ "$(grep -c '^bpftrace -' "$SRCDIR/docs/one-liners.md")" = "$(grep -c . lines)" ] || fail 'they are not in pairs'
number=0
while IFS= read -r line; do
	number=$((number + 1))
	eval "set -- $line"
	if [ "$1" = -e ]; then
		expect_status 0 tap --vm=arm --no-dwarf -W -p4 -m "line$number" "$@"
		echo "staprun -o printed.$number -c 'wc /no/such /proc/version >/dev/null 2>&1; sleep 0.15' line$number.ko" >>run.sh
	else
		tap --vm=arm --no-dwarf "$@" >"printed.$number" || fail "tap $line"
	fi
done <lines
expect_status 0 in-guest arm 'sh -e run.sh'
for number in $(seq "$number"); do expect_match "printed.$number" '[a-z0-9]'; done
cat printed.* >all
expect_match all '^errors\["(wc|sh|exe)","ENOENT"\]=1$'
expect_match all '^version$'
