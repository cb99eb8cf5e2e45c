#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
#
# A large script is compiled in a compact form, with the same results, locks and errors.
# on: x86_64 arm
# shellcheck source=testsuite/lib.sh
. "$SRCDIR/testsuite/lib.sh"

awk 'BEGIN {
	print "global a[7], n, ticks probe timer.ms(1) { if (ticks++) next"
	for (i = 1; i <= 350; i++)
		printf "if (n++ %% 3 == 0) a[%d] += %d\n", i % 7, i
	print "foreach (key+ in a) printdln(\" \", key, a[key])"
	print "try { a[7] = 1 } catch (message) { println(substr(message, 0, 14)) }"
	print "try { println(kernel_long(0)) } catch { println(\"fault\") }"
	print "while (1) n++ }"
}' >large.stp
awk 'BEGIN {
	for (i = 1; i <= 350; i += 3)
		sums[i % 7] += i
	for (key = 0; key < 7; key++)
		print key, sums[key]
	print "Array overflow\nfault"
}' >expected

expect_status 0 tap --vm="$KERNEL" -p3 large.stp
expect_match stdout tap/compact.h
expect_status 0 tap --vm="$KERNEL" -p3 -DSTP_FULL_OPTIMIZATION large.stp
expect_no_match stdout tap/compact.h
expect_status 1 tap --vm="$KERNEL" large.stp
diff -u expected stdout || fail 'the results differ'
expect_match stderr 'MAXACTION exceeded.* at large.stp:355:'
