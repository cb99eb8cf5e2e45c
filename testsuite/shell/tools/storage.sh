#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
#
# The examples for disks and files, under loads whose requests and calls are known.
# on: x86_64 arm arm64
# skip-on: s390x QEMU 7.2 can run a module's old code when another is loaded in its place
# program: tool-loads.c
# timeout: 600
# shellcheck source=testsuite/tools-lib.sh
. "$SRCDIR/testsuite/tools-lib.sh"

# Each request to nullb0 takes 20 ms. loop0 has a cache to flush.
in_guest_first 'modprobe null_blk gb=1 irqmode=2 completion_nsec=20000000' 'mount -t ramfs none /mnt' \
	'modprobe loop' 'truncate -s 4M /tmp/disk' 'losetup /dev/loop0 /tmp/disk' \
	'modprobe zram' 'echo 32M >/sys/block/zram0/disksize' "mkswap /dev/zram0 $quiet"
read_disk="dd if=/dev/nullb0 of=/dev/null iflag=direct bs=65536 skip=2 count=7 $quiet"
example block-requests "$read_disk" disk=nullb0
example block-sizes "$read_disk" disk=nullb0
example block-stacks "$read_disk"
example block-flushes "for i in 1 2 3; do dd if=/dev/zero of=/dev/loop0 count=1 conv=fsync $quiet; done" disk=loop0
example writeback "sync; exec 3>/dev/nullb0; head -c 655360 /dev/zero >&3
	sysctl -qw vm.dirty_expire_centisecs=1 vm.dirty_writeback_centisecs=5
	until awk '{ exit \$7 < 1280 }' /sys/block/nullb0/stat; do sleep 0.1; done; cat /sys/block/nullb0/dev >numbers"
example syncs './prog file'
example file-status './prog file'
example file-latency './prog file' type=ramfs
example vfs-calls './prog file'
example path-lookups './prog file'
in_guest_first 'swapon /dev/zram0'
example swap-ins './prog swap; grep pswpin /proc/vmstat >counted'
run_examples

expect_count block-requests '^[a-z]+ +nullb0 +read +[0-9]+ +65536 +[0-9]{5,} ok$' 7
expect_figure block-requests nullb0 4 $((128 * 35)) $((128 * 35))
expect_figure block-requests nullb0 6 140000
expect_match block-sizes '^(dd|sh|exe): 7 requests, 458752 bytes$'
expect_figure block-stacks 'blkdev_(direct_IO|read_iter)' 1 7 7
expect_figure block-stacks 'blkdev_(direct_IO|read_iter)' 2 458752 458752
expect_figure block-stacks 'blkdev_(direct_IO|read_iter)' 3 140000
expect_count block-flushes ' flushes loop0$' 3
case $ARCH in ppc64le) page=65536 ;; *) page=4096 ;; esac
expect_figure writeback "^$(cat numbers) +(periodic|requested) " 3 $((655360 / page)) $((655360 / page))
expect_count syncs ' prog +[0-9]+ us fsync\(3\) = 0$' 3
expect_count file-status ' prog +0 +"/mnt/present"$' 1
expect_count file-status ' prog +-2 \(ENOENT\) +"/mnt/absent"$' 1
for calls in 'open: 1' 'write: 11' 'read: 13' 'fsync: 3'; do expect_match file-latency "^ramfs $calls calls"; done
expect_count file-latency ' calls, ' 4
expect_figure vfs-calls ' vfs_write$' 1 11 11
expect_count path-lookups ' prog +hit +present$' 2
expect_count path-lookups ' prog +miss absent$' 1
swapped=$(cut -d ' ' -f 2 counted)
[ "$swapped" -ge 100 ] || fail "the load has swapped only $swapped pages"
expect_figure swap-ins ' prog ' 3 "$swapped" "$swapped"
