#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
#
# Probes are disarmed while their conditions are false, and miss nothing once a write to a file has
# made those true. One that an event turns on stays armed, unless the user says otherwise.
# on: x86_64 arm arm64
# timeout: 120
# shellcheck source=testsuite/staprun-lib.sh
. "$SRCDIR/testsuite/staprun-lib.sh"

need_breakpoints
build_program "$ABI" own-code own-code.c
# shellcheck disable=SC2016
compile switched -t -e '
global on, seen
probe procfs("on").write { on = $value == "1" }
probe kernel.function("vfs_read") if (on) { seen["entry"] += ulong_arg(3) == 77 }
probe kprobe.function("ksys_read").return if (on) { seen["return"] += returnval() == 77 && execname() == "own-code" }
probe syscall.read if (on > 0) { seen["call"] += count == 77 }
probe process("./own-code").function("step") if (on) { seen["step"]++ }
probe kernel.trace("sched_process_exec") if (on == 2) { seen["never"]++ }
probe timer.profile if (on == 2) { seen["never"]++ }
probe end { foreach (kind+ in seen) printdln(" ", kind, seen[kind]) }'

triggered='
global on, seen
probe syscall.read { on = count == 77 }
probe syscall.read.return { on = 0 }
probe kernel.function("vfs_read") if (on) { seen++ }
probe end { println(seen) }'
compile triggered -e "$triggered"
compile eager -DSTP_ON_THE_FLY -e "$triggered"
compile timed -e '
global left, seen
probe timer.ms(300) { left = 3 }
probe kernel.function("vfs_read") if (left > 0) { left--; if (++seen == 6) exit() }
probe end { println(seen >= 6) }'

# QEMU before 8.1 can lose a patch to code that another CPU's thread is running, as timed.ko's is.
# The 32-bit ARM guest does not come up on one thread.
[ "$ARCH" != arm64 ] || set -- --qemu='-accel tcg,thread=single'
guest_script "$@" <<'END'
expect_status 0 staprun -o counts -c './own-code /proc/systemtap/switched/on' switched.ko
off='breakpoint 0, kernel probes 0' on='breakpoint 1, kernel probes 1'
expect_lines stdout "$off" "$on" "$off" "$on" "$off"
expect_lines counts 'call 10' 'entry 10' 'return 10' 'step 10'
# Each run of a handler is in this report, whether or not its condition held.
expect_match stderr '^process.*"step@.*, hits: 10,'
expect_no_match stderr 'sched_process_exec|timer.profile|^syscall.*hits: [0-9]{4}'

listing='cat /sys/kernel/debug/kprobes/list /sys/kernel/tracing/enabled_functions >listed 2>/dev/null'
expect_status 0 staprun -c "$listing; dd if=/dev/zero of=/dev/null bs=77 count=9" triggered.ko
expect_lines stdout 9
expect_status 0 staprun -c "$listing; true" eager.ko
expect_no_match listed vfs_read

expect_status 0 staprun -c 'while :; do read -r line </proc/uptime; done' timed.ko
expect_lines stdout 1
END
