#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
#
# A probe on what a handler causes does not feed on itself. Naming a user address takes the lock of
# the process's mappings, and printing wakes the reader; either may raise an interrupt.
# on: x86_64 arm arm64
# skip-on: i386 its system calls are made from the vDSO, whose addresses have no names
# program: mappers.c -pthread
# timeout: 200
# shellcheck source=testsuite/lib.sh
. "$SRCDIR/testsuite/lib.sh"

cat >names.stp <<'END'
global interrupts, named
probe syscall.munmap { named += isinstr(usymname(uaddr()), "munmap") }
probe kernel.trace("ipi:ipi_exit") ?, kernel.trace("irq_vectors:irq_work_exit") ? {
	named += usymname(uaddr()) == "nothing"
	if (++interrupts > 200000) error("a storm of interrupts")
}
probe end { printf("%d named, %d interrupts\n", named, interrupts) }
END

# With one CPU nobody can begin to wait during a handler, so naming raises no interrupt at all.
set -- "$TAP" --vm="$KERNEL" ${KERNEL_TREE:+-r "$KERNEL_TREE"} -DSTP_NO_OVERLOAD -d ./prog -c ./prog
expect_status 0 "$@" --vm-cpus=1 names.stp
expect_match stdout '^done$'
expect_match stdout '^[1-9][0-9]* named, [0-9]{1,2} interrupts$'

need_two_cpus

# With two, a thread begins to wait during the long handler, and would hang if that did not wake it.
expect_status 0 "$@" --vm-cpus=2 -g names.stp \
	-E 'probe syscall.getppid { if (usymname(uaddr()) != "") mdelay(500) }'
expect_match stdout '^done$'
expect_match stdout '^[1-9][0-9]* named'

expect_status 0 "$@" --vm-cpus=2 -o /dev/null -e '
	probe kernel.trace("ipi:*") ?, kernel.trace("irq_vectors:*") ?, kernel.trace("sched:*"), kernel.trace("timer:*") {
		println(usymname(uaddr()))
	}'
expect_lines stdout 'done'
