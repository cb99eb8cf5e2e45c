#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
#
# A module that the first release compiled runs under this staprun, in every way that it did then.
# on: arm
# skip-on: *-rpi the first release did not know this kernel
# skip-on: *-5.10 the first release did not know this kernel
# skip-on: *-latest the first release did not know this kernel
# program: getppid-storm.c
# timeout: 600
# shellcheck source=testsuite/staprun-lib.sh
. "$SRCDIR/testsuite/staprun-lib.sh"

git -C "$SRCDIR" cat-file -e 3c81764 || skip "needs the repository's history"
release=$(build-release) || fail "cannot build the release"
TAP=$release/tap compile old -DSTP_NO_OVERLOAD -e '
global word = "unset", calls
probe begin { println("word ", word) }
probe syscall.getppid { if (execname() == "prog") calls++ }
probe syscall.sync { exit() }
probe end { printf("%d calls\n", calls) }'

guest_script <<'END'
expect_status 0 staprun old.ko word=given -c ./prog
expect_lines stdout 'word given' '20000 calls'
expect_status 0 staprun --format=json old.ko -c ./prog
expect_match stdout '"20000 calls'
expect_status 0 staprun -L old.ko
./prog && sync
expect_status 0 staprun -A old
expect_lines stdout 'word unset' '20000 calls'
expect_no_modules old
END
