#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
#
# A guest's console stays hidden unless its kernel warns, oopses or hangs, and then tap fails.
# module: misbehave.c
set -eu
# shellcheck source=testsuite/lib.sh
. "$SRCDIR/testsuite/lib.sh"

run() {
	expect_status "$1" "$TAP" --vm="$KERNEL" -e 'probe end { println("end") }' -c "$2"
}

run 0 'insmod ./misbehave.ko how=chatter'
expect_lines stdout end
expect_no_match stderr chatter

run 1 'insmod ./misbehave.ko how=warn'
expect_lines stdout end
expect_match stderr "kernel reported a problem"
expect_match stderr 'WARNING: CPU.*misbehave'

run 1 'insmod ./misbehave.ko how=oops'
expect_match stderr "kernel crashed"
expect_match stderr 'misbehave'

run 1 'poweroff -f'
expect_match stderr 'stopped before the run was over'

run 1 'killall -9 staprun'
expect_no_match stderr 'kernel (crashed|hung)'

# The guest is past its start, which a busy host may delay, before the short limit applies.
export TAP_VM_TIMEOUT=4
run 1 'insmod ./misbehave.ko how=hang'
expect_match stderr "kernel hung"
expect_match stderr 'RIP.*misbehave'
