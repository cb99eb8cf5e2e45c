#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
#
# A thread that becomes another program is no longer traced, though it repeats its last call, at the
# same addresses, and another script keeps the breakpoints there.
# on: x86_64
# shellcheck disable=SC2016 # The dollar sign belongs to the linker.
set -eu
# shellcheck source=testsuite/lib.sh
. "$SRCDIR/testsuite/lib.sh"

"$(cross_prefix "$ARCH")gcc" -O2 -fPIC -shared -DLIBRARY -o libjumps.so "$SRCDIR/testsuite/programs/user-handover.c"
build_dynamic "$ARCH" "$PWD" first user-handover.c -D_GNU_SOURCE -L. -ljumps -Wl,-rpath,'$ORIGIN'
cp first second
for program in first second; do
	expect_status 0 "$TAP" --vm="$KERNEL" -p4 -m "$program" -e "global n
		probe process(\"./$program\").library(\"./libjumps.so\").function(\"jump\").return { n++ }
		probe end { println(\"$program \", n) }"
done
expect_status 0 in-guest "$KERNEL" "echo 0 >/proc/sys/kernel/randomize_va_space
	staprun first.ko -c \"staprun second.ko -c './first ./second'\""
expect_match stdout '^first 10$'
expect_match stdout '^second 10$'
