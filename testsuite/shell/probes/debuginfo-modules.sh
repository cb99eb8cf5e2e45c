#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
#
# Modules that are compressed, damaged or foreign, and ARM modules whose sections have overlapping
# addresses: every function must resolve as in the untouched file, and the probes must fire.
# on: arm
# shellcheck disable=SC2016 # The dollar signs in single quotes belong to scripts.
set -eu
# shellcheck source=testsuite/lib.sh
. "$SRCDIR/testsuite/lib.sh"
need_debuginfo "$KERNEL"
need_program zstd
root=$(tap-prep --debuginfo "$KERNEL")
cp "$root"/usr/lib/debug/lib/modules/*/kernel/fs/fat/fat.ko fat.ko

# What is generated holds each probe's section and offset, and each variable's location.
translate() {
	expect_status 0 "$TAP" --vm="$KERNEL" -p3 -e "probe module(\"$1\").function(\"*\")
		{ println(\$\$parms) }"
	grep -v -e '^#line' -e '\.origin = ' stdout >"$2"
}
same_as_untouched() {
	translate "$1" actual.c
	cmp expected.c actual.c || fail "$1 does not resolve as the untouched module does"
}
translate ./fat.ko expected.c
[ "$(grep -c 'function(\\"fat_[a-z_]*@fs/fat/' expected.c)" -gt 100 ] || fail "too few functions"

# set_address FILE SECTION BYTES: overwrites sh_addr, and nothing else.
set_address() {
	table=$(readelf -h "$1" | sed -n 's/.*Start of section headers: *\([0-9]*\).*/\1/p')
	index=$(readelf -SW "$1" | sed -n "s/^ *\[ *\([0-9]*\)\] \\$2 .*/\1/p")
	printf '%b' "$3" | dd of="$1" bs=1 seek=$((table + index * 40 + 12)) conv=notrunc 2>/dev/null
}
overlap() {
	set_address "$1" .text '\0044'
	set_address "$1" .rodata '\0340'
	set_address "$1" .data '\0210\0006'
	set_address "$1" .bss '\0130\0001'
	readelf -SW "$1" 2>/dev/null | grep -Eq ' \.text +[A-Z]+ +00000024 ' || fail "$1 was not patched"
}

mkdir whole split
arm-linux-gnueabihf-objcopy fat.ko whole/fat.ko
arm-linux-gnueabihf-objcopy --only-keep-debug fat.ko split/fat.ko.debug
arm-linux-gnueabihf-objcopy --strip-debug fat.ko split/fat.ko
for file in whole/fat.ko split/fat.ko split/fat.ko.debug; do
	overlap $file
done
same_as_untouched whole/fat.ko
same_as_untouched split/fat.ko
expect_status 0 "$TAP" --vm="$KERNEL" \
	-c 'insmod split/fat.ko; modprobe brd; modprobe vfat; mount -t vfat /dev/ram0 /tmp 2>/dev/null; true' \
	-e 'probe module("split/fat.ko").function("fat_fill_super") { println(kernel_string($sb->s_id)) }'
expect_lines stdout ram0

refused() {
	expect_status 1 "$TAP" --vm="$KERNEL" -p2 -e "probe module(\"$1\").function(\"*\") { println(1) }"
	expect_match stderr "$1.*$2"
}
xz -0 -k fat.ko
gzip -1 -k fat.ko
zstd -q fat.ko
for ending in xz gz zst; do
	same_as_untouched ./fat.ko.$ending
	head -c 20000 fat.ko.$ending >cut.ko.$ending
	refused ./cut.ko.$ending 'truncated or damaged'
done
head -c 50000 fat.ko >cut.ko
refused ./cut.ko 'truncated or damaged'
echo text >text.ko
refused ./text.ko 'not an ELF file'
: >empty.ko
refused ./empty.ko 'empty'
refused ./absent.ko 'No such file'
cp "$(tap-prep arm64)"/lib/modules/*/kernel/fs/fat/fat.ko foreign.ko
refused ./foreign.ko 'is a module for arm64, but the target is arm'
