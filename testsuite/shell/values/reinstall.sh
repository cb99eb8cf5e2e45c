#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
#
# A program that is reinstalled during a run is followed if it is the same build, whether it gets a new
# inode or is written over the old one. Another build runs unharmed, and is warned of.
# on: x86_64 arm arm64
# shellcheck disable=SC2016 # The dollar signs in single quotes are tap's.
set -eu
# shellcheck source=testsuite/lib.sh
. "$SRCDIR/testsuite/lib.sh"

build_program "$ABI" second.o values-files.c -c -DSECOND_UNIT
build_program "$ABI" same values-files.c second.o
build_program "$ABI" other values-files.c second.o -DOTHER_BUILD -O0
cp same prog
cat >steps.sh <<'END'
set -e
./prog
cp same new && mv new prog && ./prog
rm prog && cp same prog && ./prog
cat other >prog && ./prog
cat same >prog && ./prog
cp other new && mv new prog && ./prog
END
expect_status 0 "$TAP" --vm="$KERNEL" ${KERNEL_TREE:+-r "$KERNEL_TREE"} -c 'sh steps.sh >/dev/null && echo survived' -e '
	global seen
	probe process("./prog").begin { seen .= "b" }
	probe process("./prog").function("weigh") { seen .= sprint($parcel->weight + $tare) }
	probe process("./prog").function("weigh").return { seen .= "r" }
	probe end { println(seen) }'
expect_match stdout '^survived$'
expect_match stdout '^(b+340r){3}b+340rb+$'
expect_match stderr 'prog has been replaced by another build'
