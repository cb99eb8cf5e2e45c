#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
#
# examples/start-up.stp puts a Thumb C++ program's functions, system calls and turns on a CPU in one
# Perfetto trace.
# on: arm
# skip-on: *-rpi there is no C++ compiler for armel among the suite's packages
# program: user-start-up.cc -O2 -lstdc++
set -eu
# shellcheck source=testsuite/lib.sh
. "$SRCDIR/testsuite/lib.sh"
need_program protoc

expect_status 0 "$TAP" --vm="$KERNEL" --no-dwarf -W --format=perfetto -o trace -c ./prog \
	"$SRCDIR/examples/start-up.stp" 'app::*'
protoc --decode_raw <trace | sed -n 's/^    23: "\(.*\)"/\1/p' >names
sed -n 's/^app:://; /^configure/,$p' names | grep -E 'configure|settings|openat|await|sleep' >steps
expect_lines steps configure read_settings sys_openat read_settings sys_openat await_device \
	sys_clock_nanosleep
sed -n '/nanosleep/,$p' names >later
expect_match later '^gives CPU [0-9] back to prog'
