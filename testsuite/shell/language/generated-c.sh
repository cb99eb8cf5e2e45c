#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# What keeps a hit cheap can be read from the C: which globals have locks, and what is left out.
# shellcheck source=testsuite/lib.sh
. "$SRCDIR/testsuite/lib.sh"

translate() {
	expect_status 0 tap --vm="$KERNEL" -p3 "$@"
}

# Globals that the busy handlers only read, or only add to, have no lock.
translate -e 'global n, s, a, step = 2
	probe timer.ms(1) { n += step; s <<< 1; a[pid()]++ }
	probe end { println(n, @count(s), a[1]) }'
expect_no_match stdout 'tap_lock\(|tap_lock_all|TAP_CHARGE'

# A report makes the adders take a lock, but one that they share.
translate -e 'global s probe timer.ms(1) { s <<< 1 } probe timer.s(1) { println(@count(s)) }'
expect_match stdout 'tap_lock\(c, &lock_s, TAP_LOCK_ADD\)'
expect_match stdout 'tap_lock\(c, &lock_s, TAP_LOCK_COLLECT\)'

# Globals that are always used together have one lock, taken after the filter.
translate -e 'global a, b probe timer.ms(1) { if (pid() == 1 && a++) println(++b) }'
grep -E 'tap_fn_pid\(c\)|TAP_LOCK_ONCE|tap_commit_output|tap_unlock' stdout |
	grep -Eo 'tap_fn_pid|tap_(un)?lock(_all)?|tap_commit_output' >order
expect_lines order tap_fn_pid tap_lock tap_commit_output tap_unlock

# Sites whose handlers come out the same share one.
translate -e 'probe syscall.{read,write,close} { println(fd) }'
[ "$(grep -c '^static void probe_' stdout)" = 1 ] || fail 'the same handler is there more than once'

# The cost of arrays is known before anything is loaded.
translate -vv -e 'global big[100000] probe begin { big[1] = 1 }'
expect_match stderr "array 'big' takes 5712 KiB for 100000 elements"
