#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
#
# process.data sees the writes of each thread of the target, and of no other process.
# on: x86_64 arm64 arm/arm
# skip-on: *-rpi its emulated processor has no watchpoints
# program: watched.c -pthread
# shellcheck source=testsuite/staprun-lib.sh
. "$SRCDIR/testsuite/staprun-lib.sh"

if [ "$ARCH" = arm ]; then
	touch go
	expect_status 0 "$TAP" --vm="$KERNEL" -c ./prog -e 'global n probe process.data(0x30000000).length(4).rw { n++ }'
	expect_lines stdout 'the counter is 30' n=3
	expect_match stderr 'saw only the first access of each thread'
	exit
fi

# On arm64 one access can trap twice, so a write counts once until the program's next call.
compile watch -e '
global writes, has_written
probe begin { println("armed") }
probe process.data(0x30000000).length(4).write { writes[tid()] += !has_written[tid()]++ }
probe syscall.getppid { delete has_written[tid()] }
probe end { foreach (count = thread in writes) println(count) }'
expect_status 1 "$TAP" --vm="$KERNEL" -p2 -e 'probe process.data(0x30000002).length(4).rw { println(1) }'
expect_match stderr 'must be a multiple of 4'

guest_script <<'END'
expect_status 1 staprun watch.ko
expect_match stderr 'the process of -c or -x, and there is none'

./prog >printed &
program=$!
await sh -c "ls /proc/$program/task | sed -n 2p | grep -q ."
staprun -x $program -o attached watch.ko &
await has_line attached armed
sleep 0.5
touch go
expect_exit 0 $program 'the program'
kill $!
expect_exit 0 $! staprun
expect_lines printed 'the counter is 30'
expect_lines attached armed 10 10 10

expect_status 0 staprun -c ./prog watch.ko
expect_lines stdout armed 'the counter is 30' 10 10 10

# The emulated ARM processor has only the atomic updates that a trap makes fail.
staprun -c './prog atomically' watch.ko >stdout 2>stderr
if [ "$(uname -m)" = aarch64 ]; then expect_match stderr 'stops an atomic update'; else expect_match stdout '^7 atomically$'; fi
END
