#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
#
# On the kernel with kCFI, in $KERNEL_TREE: every tracepoint takes its callback, also those that do
# not fire here, and one whose type has changed since the script was compiled is left alone.
# on: arm64
# module: typed_event.c
# timeout: 600
# shellcheck source=testsuite/lib.sh
. "$SRCDIR/testsuite/lib.sh"

grep -qx CONFIG_CFI_CLANG=y "${KERNEL_TREE:-}/.config" || skip "needs a kernel with kCFI: make check-cfi-kernel"
set -- tap --vm=arm64 -r "$KERNEL_TREE"

# shellcheck disable=SC2016
expect_status 0 "$@" -DSTP_NO_OVERLOAD -c 'modprobe ext4; modprobe loop; ls -R /sys/bus >/dev/null' -e '
	global hit[2000]
	probe kernel.trace("*"), module("ext4").trace("*"), module("jbd2").trace("*") { hit[$$name] = 1 }
	probe end { foreach (name in hit) count++; println(count) }'
expect_no_match stderr 'other parameters|could not be attached|leaving out'
expect_match stdout '^([3-9][0-9]|[0-9]{3})$'

expect_status 0 "$@" -p4 -m stale "$SRCDIR/testsuite/guest/kernel/tracepoint-types.stp"
mkdir -p changed/testsuite/modules
sed 's/long last/unsigned long last/' "$SRCDIR/testsuite/modules/typed_event.c" >changed/testsuite/modules/typed_event.c
rm -r typed_event.*
(SRCDIR=$PWD/changed build_module arm64 typed_event.c) || fail "cannot build the changed module"
expect_status 0 in-guest arm64 "staprun -c 'insmod typed_event.ko; cat /sys/module/typed_event/parameters/fire' stale.ko"
expect_match stderr 'typed_event.* has other parameters'
expect_no_match stdout .
