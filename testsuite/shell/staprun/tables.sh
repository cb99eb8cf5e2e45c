#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
#
# With staprun alone, a module has the tables of the files that its script names. A program that
# waits for tables goes on when they do not come, when staprun is killed, and when the run ends.
# on: x86_64 arm
# program: stack-shapes.c -O2 -g0 -pthread
set -eu
# shellcheck source=testsuite/staprun-lib.sh
. "$SRCDIR/testsuite/staprun-lib.sh"

build_program "$ABI" unnamed stack-shapes.c -O1 -g0 -pthread
script='probe begin { println("begun") } probe syscall.getpriority { if (who == 4242) print_ubacktrace() }'
compile named -d ./prog -DMAXTABLEWAIT=1000 -e "$script"
compile patient -d ./prog -DMAXTABLEWAIT=100000 -e "$script"

guest_script <<'END'
cp prog /tmp/copy
expect_status 0 staprun named.ko -c '/tmp/copy signal'
expect_match stdout ' : signalled\+.*\[/tmp/copy\]'
expect_no_match stdout truncated
expect_status 0 staprun named.ko -c './unnamed aligned'
expect_match stdout '^ \[truncated\]$'
expect_match stderr '1 of 1 user stacks were cut short in a file whose tables were not at hand'
head -n 2 stdout | sed -n 's/.*unnamed+\(0x[0-9a-f]*\).*/\1/p' >offset

# The tables stay when staprun has gone.
staprun -L named.ko
./prog signal
staprun -A named >detached &
await has_line detached ' : signalled+'
kill -s INT $!
expect_exit 0 $! 'attaching'

# A staprun that is stopped gives no tables.
is_waiting() { grep -qs ' (new) D ' /proc/"$1"/stat; }
is_stopped() { ! grep -qv ') T ' /proc/"$1"/task/*/stat; }
stall() {
	rm -f stalled
	staprun "$1.ko" >stalled 2>&1 &
	staprun=$!
	await has_line stalled begun
	kill -s STOP $staprun
	await is_stopped $staprun
	rm -f /tmp/new && cp unnamed /tmp/new
	/tmp/new aligned &
	program=$!
}
stall named
expect_exit 0 $program 'a program that waited in vain'
kill -s CONT $staprun
await has_line stalled 'new waited 1000 ms for its tables'
kill -s INT $staprun
expect_exit 0 $staprun 'a staprun that was stopped'

stall patient
await is_waiting $program
kill -s KILL $program
expect_exit 137 $program 'a waiting program that was killed'
/tmp/new aligned &
program=$!
await is_waiting $program
kill -s KILL $staprun
expect_exit 0 $program 'a program whose staprun was killed'
expect_exit 137 $staprun 'a staprun that was killed'
staprun -d '*'
expect_no_modules 'after SIGKILL'
END

# The offset of a frame without tables is from the start of the file.
start=$("$(cross_prefix "$ABI")readelf" -lW unnamed | awk '$1 == "LOAD" { print $3; exit }')
"$(cross_prefix "$ABI")addr2line" -f -e unnamed "$(printf %x $((start + $(cat offset))))" >found
expect_match found 'getpriority|__libc_do_syscall'

expect_status 0 "$TAP" --vm="$KERNEL" -DMAXTABLEMEMORY=20 -e "$script" -c 'cp prog /tmp/a; /tmp/a signal'
expect_match stderr 'reached their limit of 20 KiB, so [0-9]+ files went without; raise -DMAXTABLEMEMORY'
expect_match stdout '^ \[truncated\]$'
