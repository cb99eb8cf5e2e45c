#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
#
# A module is unloaded just as its probes are being removed, and is then probed again.
# on: arm
# shellcheck source=testsuite/staprun-lib.sh
. "$SRCDIR/testsuite/staprun-lib.sh"

compile watch --no-dwarf -e 'probe module("dummy").function("dummy_*").call { n++ } global n'
guest_script <<'END'
cp watch.ko /tmp && cd /tmp
for delay in 0 2 5 10 15 20 30 40 60; do
	modprobe dummy numdummies=0
	# The pause lets the kernel turn the probes into jumps.
	expect_status 0 staprun watch.ko -c "usleep 400000; { usleep ${delay}000; rmmod dummy; } &"
	expect_no_match stderr refused
	await test ! -e /sys/module/dummy
done
END
