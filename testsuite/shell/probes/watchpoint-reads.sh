#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
#
# .rw sees each read and write of a variable, and .write only the writes. landmarks.c reads two
# variables, which start as 11 and 22, writes 33 to both, and reads them again.
# on: x86_64 arm64
# module: landmarks.c
# shellcheck source=testsuite/staprun-lib.sh
. "$SRCDIR/testsuite/staprun-lib.sh"

cat >watch.stp <<'END'
probe module("./landmarks.ko").data("landmarks_seen").rw {
	printdln(" ", "rw", symname(addr()), @var("landmarks_seen", "./landmarks.ko"))
}
probe module("./landmarks.ko").data("landmarks_written").write {
	printdln(" ", "write", symname(addr()), @var("landmarks_written", "./landmarks.ko"))
}
END
compile watch watch.stp
expect_status 0 in-guest "$KERNEL" \
	"insmod landmarks.ko && staprun -c 'echo >/sys/module/landmarks/parameters/run' watch.ko"
# x86 stops after an access, and arm64 before it.
case $ARCH in
x86_64) set -- 'rw write_both 33' 'write write_both 33' ;;
*) set -- 'rw write_both 11' 'write write_both 22' ;;
esac
expect_lines stdout 'rw read_both 11' "$@" 'rw read_both 33'
