#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
#
# A short run of the judge; `make judge` is the long one. Each kernel takes other compilers.
# on: x86_64 arm arm64
# skip-on: *-* the judge chooses its own kernels
# needs: gdb-multiarch qemu-arm clang rustc go
set -eu
# shellcheck source=testsuite/lib.sh
. "$SRCDIR/testsuite/lib.sh"

case $KERNEL in
x86_64) set -- x86_64:g++:O0 x86_64:rustc:O2 x86_64:go:O2 i386:gcc:O2 ;;
arm) set -- thumb:gcc:O2 arm:clang++:O0 ;;
arm64) set -- arm64:g++:O0 arm64:clang:lto ;;
*) skip 'the judge has no compilers for this architecture' ;;
esac
# Among so few values, one refused struct is a few percent.
LEAST_SHARE=95 "$SRCDIR/testsuite/judge/run" 12 100 "$@"
