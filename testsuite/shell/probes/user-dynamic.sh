#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
#
# A stripped, position-independent program with shared libraries; one that is already running; and
# one that has been rebuilt since the script was.
# on: x86_64 arm
# shellcheck disable=SC2016 # The dollar signs in single quotes belong to scripts.
set -eu
# shellcheck source=testsuite/lib.sh
. "$SRCDIR/testsuite/lib.sh"
cc=$(cross_prefix "$ARCH")gcc
flags='-g -O1'
source=$SRCDIR/testsuite/programs/user-dynamic.c

build() {
	# shellcheck disable=SC2086
	build_dynamic "$ARCH" "$PWD" prog user-dynamic.c $flags -Wl,-rpath,'$ORIGIN' "$@"
}
# shellcheck disable=SC2086
"$cc" $flags -fPIC -shared -DLIBRARY -o libplugin.so "$source"
build
"$(cross_prefix "$ARCH")objcopy" --only-keep-debug prog prog.symbols
"$(cross_prefix "$ARCH")objcopy" --strip-all --add-gnu-debuglink=prog.symbols prog

cat >script.stp <<'END'
probe process("./prog").plt("malloc") { println("calling ", $$name, " ", ulong_arg(1)) }
probe process("./prog").plt("close").return { println("close gave ", as_int($return)) }
probe process("./prog").function("tick") {
	printdln(" ", "tick", $count, $program_global, @errno, usymname(ustack(1)), usymname(ustack(3)))
}
probe process("./prog").library("./libplugin.so").function("plugin").return {
	printdln(" ", "plugin", @entry($value), $return, $plugin_calls, @var("program_global", "./prog"))
}
function as_int(word) { return word << 32 >> 32 }

probe process("./prog").library("libc.so*").function("malloc").return {
	if (@entry(ulong_arg(1)) == 12345)
		println("malloc gave ", returnval() ? "memory" : "nothing")
}
END
expect_status 0 "$TAP" --vm="$KERNEL" --ldd -c ./prog script.stp
expect_match stdout '^calling malloc 12345$'
expect_match stdout '^malloc gave memory$'
expect_match stdout '^close gave -1$'
expect_match stdout '^tick 1 5 9 main (__libc_start_main|0x[0-9a-f]+)'
expect_match stdout '^plugin 7 17 11 5$'

expect_status 0 "$TAP" --vm="$KERNEL" -p4 -m ticks -e 'probe process("./prog").function("tick") { println($count) exit() }'
cp prog original
build -Wl,--build-id=0x0123456789abcdef0123456789abcdef01234567
mv prog rebuilt
expect_status 1 in-guest "$KERNEL" 'cp original prog; ./prog forever & until grep -q libc /proc/$!/maps; do :; done
	staprun ticks.ko; kill $!; wait; rm prog; cp rebuilt prog; staprun ticks.ko'
expect_lines stdout 2
expect_match stderr 'another build.*0123456789abcdef0123456789abcdef01234567'
