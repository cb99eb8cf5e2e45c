#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# A wildcard covers hundreds of calls with one handler, and links no decoder unless it decodes.
# shellcheck source=testsuite/lib.sh
. "$SRCDIR/testsuite/lib.sh"

expect_status 0 "$TAP" --vm="$KERNEL" -l 'syscall.*'
[ "$(wc -l <stdout)" -gt 350 ] || fail "syscall.* matches too few calls"
expect_match stdout '^syscall\.mseal$'
expect_no_match stdout 'mmap2|pread64|time64|s390'
expect_status 0 "$TAP" --vm="$KERNEL" -l 'syscall.*64'
expect_match stdout '^syscall\.pread64$'
expect_status 0 "$TAP" --vm="$KERNEL" -L syscall.openat
expect_match stdout 'filename:string.* filename_unquoted:string.*[$]filename'

script='global c probe nd_syscall.* { c[name] <<< 1 } probe timer.ms(100) { exit() }'
expect_status 0 "$TAP" --vm="$KERNEL" -p3 -e "$script"
[ "$(grep -c '= tap_syscall_name(' stdout)" = 1 ] || fail "the sites do not share a handler"
expect_status 0 "$TAP" --vm="$KERNEL" -p4 -m counting -e "$script"
expect_no_match counting.ko O_CLOEXEC
expect_status 0 "$TAP" --vm="$KERNEL" -p4 -m decoding -e 'probe syscall.* { println(name, argstr) }'
expect_match decoding.ko O_CLOEXEC
