#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
#
# Ids, names and descent, inside and outside namespaces, against /proc and the system calls.
# on: x86_64 arm arm64
# tags: bpf
# program: known_identity.c -pthread
# checks: pid tid ppid pgrp sid uid euid gid egid execname pexecname is_myproc target stp_pid
# checks: ns_pid ns_tid ns_ppid ns_pgrp ns_sid ns_uid ns_euid ns_gid ns_egid task_ns_pid task_ns_tid
# checks: task_ns_uid task_ns_euid task_ns_gid task_ns_egid task_current task_parent task_pid
# checks: task_tid task_uid task_euid task_gid task_egid task_execname pid2task pid2execname pstrace
# checks: task_ancestry target_set_pid target_set_report
# shellcheck source=testsuite/staprun-lib.sh
. "$SRCDIR/testsuite/staprun-lib.sh"

cat >identity.stp <<'END'
global root_is_mine

function ids(me) {
	@see("ids", sprintd(" ", pid(), tid(), ppid(), pgrp(), sid()))
	@see("ids inside", sprintd(" ", ns_pid(), ns_tid(), ns_ppid(), ns_pgrp(), ns_sid()))
	@see("task's ids", sprintd(" ", task_pid(me), task_tid(me), task_pid(task_parent(me))))
	@see("task's ids inside", sprintd(" ", task_ns_pid(me), task_ns_tid(me), task_ns_pid(pid2task(1))))
	@see("owners", sprintd(" ", uid(), euid(), gid(), egid()))
	@see("owners", sprintd(" ", task_uid(me), task_euid(me), task_gid(me), task_egid(me)))
	@see("owners inside", sprintd(" ", ns_uid(), ns_euid(), ns_gid(), ns_egid()))
	@see("owners inside", sprintd(" ", task_ns_uid(me), task_ns_euid(me), task_ns_gid(me), task_ns_egid(me)))
	@see("name", execname()) @see("name", task_execname(me)) @see("name", pid2execname(tid()))
	@see("process's name", pid2execname(pid()))
	@see("parent's name", pexecname())
}

probe known.program {
	me = task_current()
	if (stage == "target") {
		root_is_mine = is_myproc()
		@see("target", target())
		@see("staprun", stp_pid())
		@see("ancestry", task_ancestry(me, 0))
		if (task_ancestry(me, 1) =~ "=>prog\\(([0-9]+)m([0-9]+)\\.([0-9]{9})s\\)$")
			@see("start", strtol(matched(1), 10) * 60000000000 + strtol(matched(2) . matched(3), 10))
		next
	}
	ids(me)
	ids(pid2task(tid()))
	@see("is mine", sprintd(" ", root_is_mine, is_myproc()))
	@see("descent", substr(pstrace(me), 0, strpos(pstrace(me), " staprun(")))
	@see("members", sprintd(" ", target_set_pid(target()), target_set_pid(ppid()), target_set_pid(pid()),
				target_set_pid(stp_pid()), target_set_pid(1)))
	target_set_report()
}
END
compile identity -I "$SRCDIR/testsuite/known" identity.stp
expect_status 0 in-guest "$KERNEL" 'unshare -fp staprun -o seen -c ./prog identity.ko'
expect_lines seen 'target set:' "$(cat stdout)" 'all agree'
