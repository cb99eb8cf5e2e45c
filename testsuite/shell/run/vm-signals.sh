#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
#
# A signal to tap runs the end probes in the guest, and however tap ends, QEMU ends with it.
set -eu
# shellcheck source=testsuite/lib.sh
. "$SRCDIR/testsuite/lib.sh"
export TMPDIR="$PWD/tmp"
mkdir tmp

start() {
	rm -f stdout
	# A shell starts background commands with SIGINT ignored.
	env --default-signal=INT setsid "$TAP" --vm="$KERNEL" \
		-e 'probe begin { println("begin") } probe end { println("end") }' >stdout &
	tap=$!
	trap 'kill -9 $tap 2>/dev/null || :' EXIT
	await grep -qs begin stdout
	qemu=$(pgrep -P $tap qemu-system)
}

has_ended() {
	! ps -o stat= -p "$1" | grep -qv Z
}

# Ctrl-C reaches the whole process group.
start
kill -s INT -- -$tap
wait $tap || fail "status $? after SIGINT"
expect_lines stdout begin end
has_ended "$qemu" || fail "QEMU outlived tap"

start
kill -s TERM $tap
wait $tap || fail "status $? after SIGTERM"
expect_lines stdout begin end

start
kill -s KILL $tap
await has_ended "$qemu"
[ -z "$(ls -A tmp)" ] || fail "left behind: $(ls -A tmp)"
