#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
#
# Output from all CPUs comes in one order. When the reader is slow, only whole lines are lost, and
# their number is reported exactly.
# on: x86_64 arm
# tags: bpf
# program: getppid-storm.c
# shellcheck source=testsuite/staprun-lib.sh
. "$SRCDIR/testsuite/staprun-lib.sh"

# Each hit prints two numbered lines, in three pieces. The ballast fills buffers but is not shown.
compile numbers -DSTP_NO_OVERLOAD -e '
global n, ballast
probe syscall.getppid {
	if (execname() != "prog") next
	printf("%d%.0s", ++n, ballast)
	printf(" a%s%d", "\n", ++n)
	printf("%.0s b%c", ballast, 10)
}
probe end { printf("%d end\n", n + 1) }'

guest_script <<'END'
staprun -b 4 numbers.ko -c ./prog >fast 2>fast.err || fail "the fast run failed: $(cat fast.err)"
# staprun stalls while five times as much is printed as its buffers hold.
staprun -b 1 -w numbers.ko ballast="$(printf %0200d 0)" >slow 2>slow.err \
	-c 'kill -STOP $PPID; ./prog; kill -CONT $PPID' || fail "the slow run failed"
expect_no_modules "after a slow reader"
END

# Prints how many numbers are missing from FILE, having checked that the rest rise.
missing() {
	awk '!/^[0-9]+ (a|b|end)$/ || $1 <= last || ($2 == "b") != ($1 % 2 == 0) { bad = NR }
		{ last = $1 }
		END { if (bad || $0 != "40001 end") print "bad line " bad; else print last - NR }' "$1"
}

[ "$(missing fast)" = 0 ] || fail "the fast run: $(missing fast) missing; $(cat fast.err)"
expect_no_match fast.err .
expect_match slow.err "^WARNING: $(missing slow) lines of output were lost.*-s"
