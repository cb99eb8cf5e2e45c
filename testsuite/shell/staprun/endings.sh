#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
#
# Every way that a run can end leaves whole output, no armed probe and no module.
# on: x86_64 arm
# program: getppid-storm.c
# shellcheck source=testsuite/staprun-lib.sh
. "$SRCDIR/testsuite/staprun-lib.sh"

compile ticks -DSTP_NO_OVERLOAD -e '
global n
probe begin { println("begin") }
probe syscall.getppid { if (execname() == "prog") println(++n) }
probe end { println("end ", n) }'
compile flood -DSTP_NO_OVERLOAD -e 'probe timer.ms(1) { printf("%999s\n", "line") }'
compile kprobe -e 'probe begin { println("begin") } probe kprobe.function("vfs_statx") { if (target() == 1) println("hit") }'

guest_script <<'END'
cp ./*.ko prog /tmp && cd /tmp || exit

for signal in INT TERM HUP; do
	staprun ticks.ko >$signal &
	await has_line $signal begin
	./prog
	kill -$signal $!
	expect_exit 0 $! SIG$signal
	[ "$(wc -l <$signal) $(tail -n 1 $signal)" = "20002 end 20000" ] || fail "SIG$signal lost output"
done

{ staprun flood.ko 2>stderr; echo $? >status; } | head -n 1 >/dev/null
expect_lines status 0
expect_no_match stderr .

mkdir small && mount -t tmpfs -o size=64k none small
expect_status 1 staprun flood.ko -o small/out
expect_match stderr '^ERROR: cannot write small/out: No space left'
[ "$(wc -c <small/out)" = 65000 ] || fail "a full disk did not leave 65 whole lines"
expect_status 1 staprun flood.ko -o /no/such/file
expect_match stderr 'cannot create /no/such/file'

expect_status 1 staprun ticks.ko -c 'exit 3'
expect_match stderr 'Child process exited with status 3'
expect_lines stdout begin 'end 0'
expect_status 1 staprun ticks.ko -c ./absent
expect_match stderr "cannot run the command './absent'"
expect_no_modules "after the orderly endings"

mount -t debugfs none /sys/kernel/debug
is_armed() { grep -qs vfs_statx /sys/kernel/debug/kprobes/list /sys/kernel/debug/tracing/enabled_functions; }
staprun kprobe.ko >killed &
await has_line killed begin
await is_armed
kill -KILL $!
wait $!
! is_armed || fail "SIGKILL left the probe armed"
is_loaded kprobe || fail "the idle module should remain until the next run"
expect_status 0 staprun ticks.ko -c true
expect_no_modules "by a killed run"
END
