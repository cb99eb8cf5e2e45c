#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# A script made from headers alone works, as does one with an address read from the running kernel.
# on: arm
# shellcheck source=testsuite/lib.sh
. "$SRCDIR/testsuite/lib.sh"

root=$(tap-prep "$KERNEL")
mkdir -p bare/lib/modules
modules=$(echo "$root"/lib/modules/*)
mkdir "bare/lib/modules/${modules##*/}"
ln -s "$modules/build" "$modules/source" "bare/lib/modules/${modules##*/}"
cat >bare.stp <<'END'
probe kprobe.function("vfs_mkdir") { println(symdata(addr()) =~ "^vfs_mkdir\\+0x[04]/") }
probe kernel.function("security_inode_rmdir").return { println("returned ", returnval()) }
probe kernel.trace("sched_process_exec") { if (execname() == "mkdir") println($p->pid == pid()) }
END
expect_status 0 tap -a "$ARCH" --sysroot="$PWD/bare" -r "${modules##*/}" -v -p4 -m bare bare.stp
expect_match stderr 'there is no symbol table'
expect_status 0 in-guest "$KERNEL" "staprun -c '/bin/mkdir /tmp/d; rmdir /tmp/d' bare.ko"
expect_lines stdout 1 1 'returned 0'

# Every guest resumes from the same boot, so its addresses are those of the last.
expect_status 0 in-guest "$KERNEL" "grep -w vfs_mkdir /proc/kallsyms"
expect_status 0 tap --vm="$KERNEL" -g -c 'mkdir /tmp/d' -e \
	"probe kprobe.statement(0x$(cut -d ' ' -f 1 stdout)).absolute { println(probefunc()) }"
expect_lines stdout vfs_mkdir
