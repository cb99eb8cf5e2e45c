#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
#
# The frames that tap works out from stripped ARM and Thumb code are those that the compiler
# describes. staprun's sources serve as a real program.
# on: arm
# skip-on: *-* no kernel is involved
set -eu
# shellcheck source=testsuite/lib.sh
. "$SRCDIR/testsuite/lib.sh"

common=$(find "$SRCDIR/common" -name '*.c' ! -name digest.c)
for flags in '-O2 -mthumb' '-Os -mthumb -no-pie -fno-pie' '-O0 -mthumb' '-O2 -marm'; do
	# shellcheck disable=SC2086
	arm-linux-gnueabihf-gcc -g $flags -D_GNU_SOURCE -I "$SRCDIR" -I "$SRCDIR/runtime" \
		-I "$SRCDIR/runtime/include" -o prog "$SRCDIR"/staprun/*.c "$SRCDIR"/staprun/*/*.c \
		"$SRCDIR"/staprun/*/*/*.c "$SRCDIR"/runtime/data/f*.c "$SRCDIR"/runtime/data/hist*.c $common
	"$SRCDIR/testsuite/tools/judge-frames" prog >verdicts
	echo "$flags: right, unknown and wrong $(tail -n 2 verdicts | tr '\n' ' ')"
	# GCC's own account lags by an instruction in some epilogues.
	tail -n 2 verdicts | awk '$2 < 500 || $3 > $2 / 50 || $4 > ($1 == "calls:" ? 0 : $2 / 200) { exit 1 }' ||
		{ head -n 40 verdicts && fail "too many frames differ with $flags"; }
done
