#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
#
# A compiled .bo file under staprun alone: its globals, its refusals, the kernel's own misses, the
# end of an overload, and what a killed run leaves behind.
# on: x86_64
# skip-on: *-5.10 BPF needs Linux 6.1
# program: marked-calls.c
# timeout: 120
# shellcheck source=testsuite/staprun-lib.sh
. "$SRCDIR/testsuite/staprun-lib.sh"

build() {
	expect_status 0 "$TAP" --vm="$KERNEL" --bpf --no-dwarf -p4 -m "$@"
	expect_lines stdout "$1.bo"
}

greeting='global who = "nobody", times = 1 probe begin { println(who, " ", times); exit() }'
expect_status 0 "$TAP" --vm="$KERNEL" --bpf -p3 -e "$greeting"
expect_match stdout '^program 1: begin$'
expect_match stdout '^ +# <input>:1:48$'
expect_match stdout '^ +[0-9]+  return r0$'

build greet -e "$greeting"
head -c 3000 greet.bo >truncated.bo
LC_ALL=C sed 's/nobody/nobodx/' greet.bo >changed.bo
LC_ALL=C sed 's/tap-bpf\x00\x01/tap-bpf\x00\x09/' greet.bo >future.bo
expect_status 0 "$TAP" --vm=arm64 --bpf -p4 -m foreign -e "$greeting"
build crowded -e '
global entries, returns
probe kernel.function("do_nanosleep").call { entries++ }
probe kernel.function("do_nanosleep").return.maxactive(1) { returns++ }
probe end { printdln(" ", entries, returns) }'
build endless -DMAXACTION=2000000000 -e 'probe timer.ms(10) { while (1) ; } probe error { println("stopped") }'
build waiting -e 'probe begin { println("armed") } probe kprobe.function("vfs_mkdir").return.maxactive(4) { println(ppfunc()) }'
build marked -e 'probe process("./prog").mark("step") { println("step") }'

guest_script <<'END'
refuses() {
	pattern=$1
	shift
	expect_status 1 staprun "$@"
	expect_match stderr "$pattern"
	expect_no_match stdout .
}

expect_status 0 staprun marked.bo -c 'cp prog new && mv new prog && ./prog'
expect_no_match stdout step
expect_match stderr 'prog was replaced during the run'

cp ./*.bo /tmp && cd /tmp || exit
expect_status 0 staprun greet.bo
expect_lines stdout 'nobody 1'
expect_status 0 staprun greet.bo 'who=a "b", c=d!' times=-0x100000000
expect_lines stdout 'a "b", c=d! -4294967296'
refuses 'too long.*-DMAXSTRINGLEN=1001' greet.bo who="$(printf %01000d 0)"
refuses 'truncated.bo is truncated or damaged' truncated.bo
refuses 'changed.bo is truncated or damaged' changed.bo
refuses 'version 9 of the BPF format' future.bo
refuses 'built for another kernel' foreign.bo
refuses '-L needs a module' -L greet.bo

expect_status 0 staprun crowded.bo -c 'sleep 2 & sleep 2 & sleep 2 & wait'
expect_lines stdout '3 1'
expect_match stderr 'skipped 2 hits of .*do_nanosleep.*maxactive'

expect_status 1 staprun endless.bo
expect_lines stdout stopped
expect_match stderr 'overhead exceeded.*in probe timer.ms\(10\)'

staprun waiting.bo -c 'kill -QUIT $PPID; sleep 100' >quit || fail "SIGQUIT gave status $?"
expect_no_match /sys/kernel/tracing/kprobe_events .
staprun waiting.bo >killed &
is_firing() { mkdir again && rmdir again && has_line killed vfs_mkdir; }
await is_firing
kill -9 $!
wait
await grep -q 'vfs_mkdir.*DISABLED' /sys/kernel/debug/kprobes/list
sleep 12
expect_status 0 staprun waiting.bo -c 'mkdir new'
expect_lines stdout armed vfs_mkdir
expect_no_match /sys/kernel/tracing/kprobe_events .
END
