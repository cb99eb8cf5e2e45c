#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
#
# In a static program, every place that tap takes for a return is one in objdump's listing. On ARM,
# objdump tells code from data by mapping symbols, which tap does not read.
# on: x86_64 x86_64/i386 arm arm64
# skip-on: riscv64 its returns are seen at their destinations
# skip-on: mipsel its returns are seen at their destinations
# skip-on: s390x its returns are seen at their destinations
# program: user-returns.c -O2
set -eu
# shellcheck source=testsuite/lib.sh
. "$SRCDIR/testsuite/lib.sh"

"$(cross_prefix "$ABI")objdump" -d --no-show-raw-insn prog |
	grep -E '	(repz |bnd )?(ret|blr$|bx[a-z]*	lr|(pop|ldm)[a-z.]*	.*pc\}|ldr[a-z.]*	pc, \[sp\]|mov[a-z]*	pc, lr)' |
	sed 's/^ *//; s/:.*//' | sort >returns
expect_status 0 "$TAP" --vm="$KERNEL" -w -p3 -e 'probe process("./prog").function("*").return { print(1) }'
grep -o '\.exits = [a-z_0-9]*' stdout | sed 's/.* //; s/$/[]/' >lists
awk 'FILENAME == "lists" { lists[$1]; next }
	/^static/ { is_list = $5 in lists } is_list && /\.address/ { printf "%x\n", $4 }' lists stdout |
	sort -u >chosen
echo "$(wc -l <chosen) of $(wc -l <returns) return instructions are probed"
! grep -vxFf returns chosen || fail 'these are not return instructions'

# Many of POWER's functions have a conditional return, and are then seen at their destinations.
case $ABI in ppc64le) share=3 ;; *) share=2 ;; esac
[ "$(wc -l <chosen)" -gt $(($(wc -l <returns) / share)) ] || fail 'too few returns were found'
