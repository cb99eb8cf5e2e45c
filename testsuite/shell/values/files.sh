#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
#
# Programs as toolchains leave them: with split DWARF, with MiniDebugInfo, and stripped.
# on: x86_64 arm
# skip-on: *-* the files do not depend on the kernel
# needs: clang llvm-dwp
# shellcheck disable=SC2016 # The dollar signs in single quotes are tap's.
set -eu
# shellcheck source=testsuite/lib.sh
. "$SRCDIR/testsuite/lib.sh"
prefix=$(cross_prefix "$ABI")
cp "$SRCDIR/testsuite/programs/values-files.c" first.c
cp first.c second.c

# build NAME COMPILER...: leaves NAME-1.dwo and NAME-2.dwo if the DWARF is split.
build() {
	name=$1
	shift
	"$@" -g -O1 -c -o "$name-1.o" first.c
	"$@" -g -O1 -DSECOND_UNIT -c -o "$name-2.o" second.c
	"${prefix}gcc" -static -o "$name" "$name-1.o" "$name-2.o"
}

build beside "${prefix}gcc" -gsplit-dwarf
mkdir moved && mv beside beside-?.dwo moved
build package4 "${prefix}gcc" -gsplit-dwarf -gdwarf-4
build package5 clang --target="${prefix%-}" -gsplit-dwarf -gdwarf-5
for name in package4 package5; do llvm-dwp -o $name.dwp $name-?.dwo; done
build lost "${prefix}gcc" -gsplit-dwarf
rm package?-?.dwo lost-2.dwo

build mini "${prefix}gcc"
address=0x$("${prefix}nm" mini | sed -n 's/ T weigh$//p')
"${prefix}strip" -o stripped mini
"${prefix}objcopy" --only-keep-debug mini symbols && "${prefix}strip" -g symbols && xz symbols
"${prefix}objcopy" --add-section .gnu_debugdata=symbols.xz stripped mini

expect_status 0 "$TAP" --vm="$KERNEL" -c 'moved/beside; ./package4; ./package5; ./mini; ./stripped' -e '
	probe process("moved/beside").function("weigh"), process("./package?").function("weigh") {
		printdln(" ", $parcel->weight, $tare, @var("count@first.c"), @cast($parcel, "parcel")->weight)
	}
	probe process("./mini").function("weigh") { println(user_int(pointer_arg(1))) }
	probe process("./stripped").statement($1) { println(user_int(pointer_arg(1))) }
	probe process("./stripped").function($1).return { println(returnval()) }' "$address"
expect_lines stdout '300 40 1 300' '300 40 1 300' '300 40 1 300' 300 300 342

set -- "$TAP" --vm="$KERNEL" -p2 -e
expect_status 1 "$@" 'probe process("./lost").function("weigh") { println($parcel->weight) }'
expect_match stderr 'is in .*lost-2.dwo, which is missing'
expect_status 1 "$@" 'probe begin { println(@var("count", "./package4")) }'
expect_match stderr 'ambiguous; give @var one of: count@.*first.c, count@.*second.c'
[ "$ABI" = x86_64 ] || exit 0

expect_status 1 "$@" "probe process(\"./stripped\").statement($((address + 1))) { print(1) }"
expect_match stderr 'within an instruction'

# The C library has an old memcpy, which no program that is linked today calls.
cp "$(gcc -print-file-name=libc.so.6)" .
expect_status 1 "$@" 'probe process("./libc.so.6").function("memcpy") { print(1) }'
expect_match stderr 'the loader chooses'

g++ -o classes "$SRCDIR/testsuite/programs/values-classes.cc"
for name in 'operator new' _Znwm; do
	expect_status 0 "$TAP" --vm="$KERNEL" -l "process(\"./classes\").plt(\"$name\")"
	expect_match stdout '\.plt\("operator new"\)$'
done
