#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
#
# Probes follow a module that comes and goes, also if it goes just as they are being removed.
# dummy_setup() runs once for each device that is made, and dummy_dev_uninit() for each that ends.
# Newer drivers lack that one, so dummy_dev_init() is counted there.
# on: x86_64 arm
# shellcheck source=testsuite/staprun-lib.sh
. "$SRCDIR/testsuite/staprun-lib.sh"

compile watch --no-dwarf -e '
global calls, returns
probe module("dummy").function("dummy_*").call { calls[ppfunc()]++ }
probe module("dummy").function("dummy_setup").return { returns++ }
probe end {
	printdln(" ", calls["dummy_setup"], returns,
		 calls[%( kernel_v < "6.9" %? "dummy_dev_uninit" %: "dummy_dev_init" %)])
}'

# The kernel lists a kprobe for as long as it is registered, even if its code has gone.
cat >reload.sh <<'END'
for devices in 1 2 4; do
	modprobe dummy numdummies=$devices
	grep -c ' r  *dummy_setup+' /sys/kernel/debug/kprobes/list
	rmmod dummy
	grep -c '' /sys/kernel/debug/kprobes/list
done >kprobes
true
END
guest_script <<'END'
cp watch.ko reload.sh /tmp && cd /tmp
test -e /sys/kernel/debug/kprobes || mount -t debugfs none /sys/kernel/debug
expect_status 0 staprun watch.ko -c 'sh reload.sh'
expect_lines stdout '7 7 7'
expect_lines kprobes 1 0 1 0 1 0

for delay in 0 2 5 10 15 20 30 40 60; do
	modprobe dummy numdummies=0
	# The pause lets the kernel turn the probes into jumps.
	expect_status 0 staprun watch.ko -c "usleep 400000; ip link add one type dummy; ip link delete one
		{ usleep ${delay}000; rmmod dummy; } &"
	expect_lines stdout '1 1 1'
	expect_no_match stderr refused
	await test ! -e /sys/module/dummy
done
END
