#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
#
# The ways in which a program's DWARF can be stored and found all give the same answers.
# shellcheck disable=SC2016 # The dollar signs in single quotes belong to scripts.
set -eu
# shellcheck source=testsuite/lib.sh
. "$SRCDIR/testsuite/lib.sh"
source=$SRCDIR/testsuite/programs/user-functions.c
tree=$(echo "$(tap-prep "$KERNEL")"/lib/modules/*/build)
[ "$(gcc -dumpmachine)" = x86_64-linux-gnu ] || skip "needs an x86_64 host"
export DEBUGINFOD_URLS=
list() {
	expect_status 0 "$TAP" -r "$tree" "$@" -L 'process("./prog").function("inspect")'
}
expect_dwarf() {
	list "$@"
	expect_match stdout 'inspect@.*user-functions.c:[0-9]+"\) [$]shape:struct shape\* [$]calls:int$'
}

for flags in -gdwarf-2 -gdwarf-4 -gdwarf-5 '-g -gz' '-g -flto' '-g -fdebug-types-section' '-g -Wl,--build-id=none'; do
	# shellcheck disable=SC2086
	gcc -O2 $flags -o prog "$source"
	expect_dwarf
	expect_status 0 "$TAP" -r "$tree" -p2 -e 'probe process("./prog").function("inspect") { println($shape->high) }'
done

# The decoder's library is loaded only when it is needed.
mkdir broken
for version in 4 5 6; do : >"broken/libcapstone.so.$version"; done
expect_status 0 env LD_LIBRARY_PATH=broken "$TAP" -r "$tree" -p2 -e 'probe begin { exit() }'
expect_status 1 env LD_LIBRARY_PATH=broken "$TAP" -r "$tree" -p2 -e 'probe process("./prog").function("inspect").return { exit() }'
expect_match stderr 'error: cannot decode instructions: .*install the package libcapstone'

# By debuglink, which without a build-id goes by a checksum.
objcopy --only-keep-debug prog prog.dbg
objcopy --strip-debug --add-gnu-debuglink=prog.dbg prog
expect_dwarf
echo changed >>prog.dbg
list
expect_match stdout 'function\("inspect"\)$'

gcc -O2 -g -o whole "$source"
id=$(readelf -n whole | sed -n 's/.*Build ID: //p')
objcopy --only-keep-debug whole whole.debug
objcopy --strip-debug whole prog
expect_status 1 "$TAP" -r "$tree" -p2 -e 'probe process("./prog").function("inspect") { println($shape) }'
expect_match stderr 'needs DWARF'
expect_match stderr "looked for DWARF in .*build-id/.*${id#??}"

mkdir -p "root/usr/lib/debug/.build-id/${id%"${id#??}"}"
cp whole.debug "root/usr/lib/debug/.build-id/${id%"${id#??}"}/${id#??}.debug"
expect_dwarf --sysroot="$PWD/root"

mkdir -p "server/buildid/$id"
cp whole.debug "server/buildid/$id/debuginfo"
(
	export DEBUGINFOD_URLS="file://$PWD/server" DEBUGINFOD_CACHE_PATH="$PWD/debuginfod"
	expect_dwarf
)

# Another build's DWARF is named, and not used.
gcc -O1 -g -o prog.debug "$source"
list
expect_match stderr "ignoring .*prog.debug: its build-id is .* $id"
rm prog.debug

# A running process, and its libraries.
gcc -O1 -g -o running "$SRCDIR/testsuite/programs/user-dynamic.c"
./running forever &
pid=$!
trap 'kill $pid' EXIT
await grep -q "/running" "/proc/$pid/maps"
await grep -q "libc" "/proc/$pid/maps"
expect_status 0 "$TAP" -r "$tree" -L "process($pid).function(\"tick\")"
expect_match stdout "^process\\($pid\\).function\\(\"tick@.* [\$]count:int"
expect_status 0 "$TAP" -r "$tree" -l "process($pid).library(\"libc*\").function(\"malloc\").call"
expect_match stdout 'library\("/.*libc.*function\("malloc'

need_program dwz
cp whole prog
cp whole twin
dwz -m shared.debug prog twin
readelf -S prog | grep -q gnu_debugaltlink || fail "dwz moved nothing"
expect_dwarf
expect_status 0 "$TAP" -r "$tree" -p2 -e 'probe begin { println(@cast(0, "struct shape", "./prog")->area) }'
rm shared.debug
list
expect_match stderr 'refers to shared.debug, which is missing'
