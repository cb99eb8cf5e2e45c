#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
#
# Each mistake in setting up a cross build gets one short message with its remedy.
# shellcheck source=testsuite/lib.sh
. "$SRCDIR/testsuite/lib.sh"
# shellcheck source=testsuite/trees
. "$SRCDIR/testsuite/trees"

compile() {
	tap -p4 -m board -e 'probe begin { println(pid()); exit() }' "$@"
}

arm=$(tree_of arm)
expect_status 0 compile -a arm -r "$arm"
readelf -h board.ko >header
expect_match header 'Machine: +ARM'
rm board.ko

expect_refusal 'no headers for kernel 0.0-none' 'linux-headers-0.0-none' compile -r 0.0-none
expect_refusal 'absent: No such file' . compile -r ./absent
expect_refusal 'sysroot absent' . compile --sysroot=absent
expect_refusal "unknown architecture 'vax'" 'x86_64, arm, arm64' compile -a vax -r "$arm"
expect_refusal 'is for arm, not arm64' '-r DIRECTORY' compile -a arm64 -r "$arm"
expect_refusal 'NAME=VALUE' . compile -r "$arm" -B --eval=x

mkdir tree
expect_refusal 'not a kernel build tree' 'give -r' compile -a arm -r ./tree
touch tree/Kbuild tree/Makefile
expect_refusal 'not configured' 'O=' compile -a arm -r ./tree
echo CONFIG_ARM=y >tree/.config
expect_refusal 'cannot load modules' 'CONFIG_MODULES=y' compile -a arm -r ./tree
cp "$arm/.config" tree
expect_refusal 'has not been built' 'make vmlinux modules' compile -a arm -r ./tree
ln -s "$arm/include" tree
expect_refusal 'has no Module.symvers' 'make vmlinux modules' compile -a arm -r ./tree

expect_refusal 'cannot find none-gcc' 'arm-linux-gnueabihf-' compile -r "$arm" -B CROSS_COMPILE=none-
expect_refusal 'compiles for aarch64' 'CROSS_COMPILE=arm-linux-gnueabihf-' \
	compile -r "$arm" -B CROSS_COMPILE=aarch64-linux-gnu-
expect_refusal 'no compiler for arm' 'package gcc-arm-linux-gnueabihf' \
	env PATH=/absent "$TAP" -p4 -r "$arm" -e 'probe begin { exit() }'

# Debian's headers call one version of gcc by name.
copy_tree arm versioned
rm versioned/.kernelvariables
sed 's/gcc-[0-9]*/gcc-99/; /^ifeq .*filter-out/,$d' "$arm/.kernelvariables" >versioned/.kernelvariables
rm versioned/scripts
cp -rs "$(realpath "$arm/scripts")" versioned/scripts
expect_refusal 'call arm-linux-gnueabihf-gcc-99' 'package gcc-99-arm-linux-gnueabihf' compile -r ./versioned
expect_status 1 tap --doctor -r ./versioned
expect_match stdout '^BLOCKED +compiler .*gcc-99'
expect_status 0 compile -r ./versioned -B CROSS_COMPILE=arm-linux-gnueabihf-
rm board.ko

copy_tree arm "it's mine"
expect_refusal 'cannot work in' 'move the tree' compile -r "./it's mine"
[ ! -e board.ko ] || fail "a failed build left a module"
