#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
#
# A header package named with -r, or beside a sysroot, still leads to the rest of its kernel.
# on: arm
# shellcheck disable=SC2016 # The dollar signs in single quotes belong to scripts.
set -eu
# shellcheck source=testsuite/lib.sh
. "$SRCDIR/testsuite/lib.sh"
tree=$(echo "$(tap-prep "$KERNEL")"/usr/src/linux-headers-*/.config)
tree=${tree%/*}

# This kernel has no BTF, so only the common headers know the arguments.
expect_status 0 "$TAP" -r "$tree" --no-dwarf -L 'kernel.trace("sched_switch")'
expect_match stdout '\$prev:struct task_struct ?\* \$next:struct task_struct ?\*'

need_debuginfo "$KERNEL"
mkdir programs
expect_status 0 "$TAP" -r "$tree" --sysroot=programs -L 'kernel.function("vfs_read").call'
expect_match stdout '\$count:size_t'
expect_status 0 "$TAP" -r "$tree" --sysroot=programs -L 'module("brd").function("brd_alloc").call'
expect_match stdout '\$i:int'
