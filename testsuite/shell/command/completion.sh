#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
#
# Bash completes options, kernels and probe points.
# needs: bash
# shellcheck source=testsuite/lib.sh
. "$SRCDIR/testsuite/lib.sh"

offers() {
	# shellcheck disable=SC2016
	bash -c '. "$SRCDIR/packaging/completion.bash"
		COMP_LINE=$1 COMP_POINT=${#1}; _tap; printf "%s\n" "${COMPREPLY[@]}"' bash "$1" >offered
}

offers 'tap --doc'
expect_lines offered --doctor
offers 'tap --example spi'
expect_lines offered spi-traffic
offers 'tap --vm=arm6'
expect_lines offered arm64 arm64-6.12 arm64-rt arm64-latest
offers 'tap --vm=x86_64 -l sysc'
expect_match offered '^syscall\.$'
offers 'tap --vm=x86_64 -L syscall.opena'
expect_match offered '^syscall\.openat$'
offers "tap --vm=x86_64 -e 'probe begin, syscall.getppi"
expect_match offered '^probe begin, syscall\.getppid$'
offers "tap --vm=x86_64 -l 'kernel.function(\"vfs_readlin"
expect_lines offered 'kernel.function("vfs_readlink")'
