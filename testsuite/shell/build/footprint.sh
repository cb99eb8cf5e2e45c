#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
#
# What a small board must find room for: the loader, a module, and kernel memory.
# on: arm
# shellcheck source=testsuite/lib.sh
. "$SRCDIR/testsuite/lib.sh"

expect_status 0 tap --vm="$KERNEL" -p4 -m hello -e 'probe begin { println("hello") }'
# The newest kernel would unpack itself over its initramfs in less.
case $KERNEL in *-latest) memory=96 ;; *) memory=64 ;; esac
# shellcheck disable=SC2016
expect_status 0 in-guest --cpus="$(guest_cpus)" --memory=$memory "$KERNEL" '
	wc -c <"$(which staprun)"
	cat /proc/meminfo >before
	staprun -c "cat /proc/meminfo" hello.ko >running'
expect_match running '^hello$'

loader=$(cat stdout) module=$(wc -c <hello.ko)
# The module, its contexts and its rings are all in these two.
memory=$(awk '/^(VmallocUsed|Percpu):/ { sum += FILENAME == "before" ? -$2 : $2 } END { print sum }' before running)
echo "loader $loader bytes, module $module bytes, kernel memory $memory KiB"
[ "$memory" -lt 1024 ] || fail "hello takes $memory KiB of kernel memory"
# ARMv5 has no Thumb-2, so armel's code is larger.
case $KERNEL in *-rpi) limit=750000 ;; *) limit=600000 ;; esac
[ "$loader" -lt $limit ] || fail "the static staprun has $loader bytes"
# Newer kernels put more of their own into each module.
case $KERNEL in arm) limit=60000 ;; *) limit=64000 ;; esac
[ "$module" -lt $limit ] || fail "the module has $module bytes"
