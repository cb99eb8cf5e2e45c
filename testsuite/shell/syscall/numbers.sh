#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# Every system call in the installed kernel headers has the same number in our table for that ABI.
# shellcheck source=testsuite/lib.sh
. "$SRCDIR/testsuite/lib.sh"

# check ABI TRIPLET DEFINITIONS...
check() {
	abi=$1 headers=/usr/$2/include
	[ "$2" != x86_64-linux-gnu ] || [ -d "$headers" ] || headers=/usr/include/$2
	shift 2
	[ -f "$headers/asm/unistd.h" ] || skip "needs the kernel headers in $headers"
	set -- -undef -nostdinc -I"$headers" -I/usr/include "$@"

	# The preprocessor leaves each number as an expression, which the compiler then works out.
	echo '#include <asm/unistd.h>' >names.c
	cpp -dM "$@" names.c | sed -En 's/^#define (__(ARM_)?NR_([a-z_][a-z0-9_]*)) .*/check("\3", \1);/p' |
		grep -Ev '"(syscalls|arch_specific_syscall|(unused|reserved)[0-9]+)"' >list
	[ "$(wc -l <list)" -gt 290 ] || fail "too few calls in the headers of $abi"
	cat list >>names.c
	cpp -P "$@" names.c | grep '^check' >checks.h
	cc -I"$SRCDIR/runtime/include" -I. -DABI_UNDER_TEST="tap_abi_$abi" -o check \
		"$SRCDIR/testsuite/programs/check_numbers.c" tables.o || fail "cannot build the check"
	./check || fail "the table of $abi disagrees with $headers"
}

cc -I"$SRCDIR/runtime/include" -c -o tables.o "$SRCDIR/runtime/data/syscall_tables.c" || exit
check x86_64 x86_64-linux-gnu -D__x86_64__
check x32 x86_64-linux-gnu -D__x86_64__ -D__ILP32__
check i386 x86_64-linux-gnu -D__i386__
check arm arm-linux-gnueabihf -D__ARM_EABI__
check arm64 aarch64-linux-gnu
check ppc64 powerpc64le-linux-gnu -D__powerpc64__
check ppc32 powerpc64le-linux-gnu
check s390x s390x-linux-gnu -D__s390x__
check s390 s390x-linux-gnu
check riscv64 riscv64-linux-gnu -D__LP64__ -D__SIZEOF_POINTER__=8
check riscv32 riscv64-linux-gnu -D__SIZEOF_POINTER__=4
check mips_o32 mipsel-linux-gnu -D_MIPS_SIM=1
check mips_n32 mipsel-linux-gnu -D_MIPS_SIM=2
check mips_n64 mipsel-linux-gnu -D_MIPS_SIM=3
