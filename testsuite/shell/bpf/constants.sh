#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
#
# The constants that the BPF back end carries are those of the kernel's headers.
# on: x86_64 arm64
# skip-on: *-* the files are made from the main kernels
set -eu
# shellcheck source=testsuite/lib.sh
. "$SRCDIR/testsuite/lib.sh"

expect_status 0 generate-constants "$KERNEL"
diff "$SRCDIR/runtime/bpf/arch/$KERNEL.constants" stdout || fail 'they are stale; run scripts/generate-constants'
