#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
#
# The size and the extra arguments of a guest, bad values for them, and a damaged saved guest.
set -eu
# shellcheck source=testsuite/lib.sh
. "$SRCDIR/testsuite/lib.sh"
hello='probe begin { println("hello") exit() }'

expect_status 1 "$TAP" --vm=vax -e "$hello"
expect_match stderr 'unknown kernel.*vax'
expect_status 1 "$TAP" --vm=arm -a arm64 -e "$hello"
expect_match stderr 'contradicts'
expect_status 1 "$TAP" --vm=arm -r 2.6.32 -e "$hello"
expect_match stderr 'not 2.6.32'
expect_status 1 "$TAP" --vm=arm --vm-qemu="-name 'open" -e "$hello"
expect_match stderr 'cannot split --vm-qemu'
expect_status 1 "$TAP" --vm=arm --vm-qemu=-no-such-option -e "$hello"
expect_match stderr 'did not boot'
expect_match stderr 'no-such-option'

expect_status 0 "$TAP" --vm=arm --vm-cpus=1 --vm-memory=64 --vm-qemu='-append "marker=a,b"' \
	-e 'probe end { println("end") }' -c 'nproc; grep -o "marker=.*" /proc/cmdline'
expect_lines stdout 1 marker=a,b end

# A private cache, so that the damage touches no other test.
shared=$(tap-prep arm64)
shared=${shared%/kernels/*}
export TAP_CACHE="$PWD/cache"
mkdir -m 700 cache
ln -s "$shared/kernels" cache/kernels
[ ! -d "$shared/loaders" ] || ln -s "$shared/loaders" cache/loaders
expect_status 0 in-guest --cpus=1 arm64 'cat /proc/sys/kernel/random/boot_id; grep " _stext$" /proc/kallsyms'
first=$(tail -n 1 stdout)
set -- cache/guests/*/state
[ -f "$1" ] || skip "guests are not saved where KVM runs them"
expect_no_match stdout '^ffff8000080[01]0000 '

# The kernel is placed at random, so only a resumed guest has it at the same address.
expect_status 0 in-guest --cpus=1 arm64 'grep " _stext$" /proc/kallsyms'
expect_lines stdout "$first"

truncate -s -100000 "$1"
expect_status 0 in-guest --cpus=1 arm64 'echo alive'
expect_lines stdout alive
[ ! -e "$1" ] || fail "the damaged guest was kept"
