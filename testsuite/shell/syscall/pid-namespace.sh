#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# pid() == target() holds, and process.syscall fires, when staprun runs inside a PID namespace.
# program: odd_calls.c
# shellcheck source=testsuite/lib.sh
. "$SRCDIR/testsuite/lib.sh"

# shellcheck disable=SC2016
expect_status 0 "$TAP" --vm="$KERNEL" -p4 -m inside -e '
	probe syscall.kill { if (pid() == target()) println("seen ", pid == ns_pid(), pid != pid()) }
	probe process.syscall { if ($syscall == syscall_num("kill")) println("followed") }'
expect_status 0 in-guest "$KERNEL" 'unshare -fp staprun -c ./prog ./inside.ko'
expect_lines stdout 'seen 11' followed

# There staprun is process 1, whose calls show only with --trace-self.
expect_status 0 "$TAP" --vm="$KERNEL" -p4 -m by_pid -e 'global own, others
	probe process(1).syscall { own += pid() == stp_pid(); others += pid() != stp_pid() }
	probe end { println(own > 0, " ", others) }'
expect_status 0 in-guest "$KERNEL" 'unshare -fp staprun -c ./prog ./by_pid.ko
	unshare -fp staprun --trace-self -c ./prog ./by_pid.ko'
expect_lines stdout '0 0' '1 0'
