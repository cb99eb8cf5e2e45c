#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
#
# What a guest offers: the current directory, a clock, modules, loopback and exact streams.
# on: x86_64 arm arm64
# tags: smoke
set -eu
# shellcheck source=testsuite/lib.sh
. "$SRCDIR/testsuite/lib.sh"

mkdir "a b,c'd"
cd "a b,c'd"
cp "$(tap-prep "$KERNEL")/bin/busybox" input
# Its USB adapter would take most of a minute over the whole file.
case $KERNEL in *-rpi) truncate -s 100000 input ;; esac
before=$(date +%s)
# shellcheck disable=SC2016
expect_status 3 in-guest --stdin "$KERNEL" 'set -e
	date +%s >clock
	pwd >facts
	echo scratch >/tmp/file && cat /tmp/file >>facts
	modprobe vfat && grep -c "^vfat " /proc/modules >>facts
	nproc >>facts
	ls /sys/class/net >>facts
	cat /sys/class/net/lo/carrier >>facts
	echo complaint >&2
	cat
	exit 3' <input
cmp input stdout || fail "the bytes changed on their way through the guest"
expect_lines stderr complaint
expect_lines facts "$PWD" scratch 1 "$(guest_cpus)" lo 1
[ "$(cat clock)" -ge $((before - 2)) ] || fail "the guest's clock is behind"
