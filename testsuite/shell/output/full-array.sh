#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
#
# An end probe prints a full array, far larger than the buffers, without loss or a larger MAXACTION.
# on: arm
# shellcheck source=testsuite/staprun-lib.sh
. "$SRCDIR/testsuite/staprun-lib.sh"

expect_status 0 "$TAP" --vm="$KERNEL" -DMAXACTION_INTERRUPTIBLE=200000 -e '
global a[50000]
probe begin { for (i = 1; i <= 50000; i++) a[i] = i; exit() }
probe end { foreach (k+ in a) { print(k); print(""); print(""); print(""); println("") } }'
seq 50000 | cmp - stdout || fail "the array was not printed whole"
expect_no_match stderr .
