#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
#
# Arming and disarming probes of every family wakes no sleeping process. Even so, each sleeper's
# process.begin handler runs, and sees that process.
# on: x86_64 arm arm64
# program: bystanders.c
# shellcheck source=testsuite/staprun-lib.sh
. "$SRCDIR/testsuite/staprun-lib.sh"

compile families -e '
global n
probe process.begin, process.end, process.thread.begin, process("./prog").syscall, syscall.*.return,
      process("./prog").function("sleep_in").call, process("./prog").function("sleep_in").return,
      kernel.function("vfs_read").call, kernel.function("vfs_read").return, kernel.trace("sched_switch"),
      timer.profile, perf.sw.page_faults, netfilter.ipv4.local_in, procfs.read { n++ }
probe process("./prog").begin {
	if (uid())
		printf("began %d %s %d %#x: %s %s %d\n", pid(), execname(), uid(), uaddr(), cmdline_arg(0),
		       env_var("WORD"), task_tid(task_current()) == tid())
}
probe timer.ms(300) { exit() }
probe end { println("hit ", n > 0) }'

guest_script <<'END'
expect_status 0 env WORD=inherited ./prog 'staprun families.ko'
expect_no_match stdout disturbed
expect_match stdout '^hit 1$'
sed -n 's,^child \(.*\),\1: ./prog inherited 1,p' stdout >expected
sed -n 's/^began //p' stdout | sort -n | diff expected - || fail "the sleepers' handlers saw other values"
[ "$(wc -l <expected)" = 4 ] || fail "the program made no children"
END
