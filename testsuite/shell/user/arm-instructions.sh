#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
#
# Generated ARM and Thumb instructions leave the same registers, flags and memory when tap carries
# them out as when the processor does. INSTRUCTION_SEED and INSTRUCTION_COPIES give other runs.
# on: arm arm64/arm
# skip-on: *-rpi its processor has no Thumb-2
set -eu
# shellcheck source=testsuite/lib.sh
. "$SRCDIR/testsuite/lib.sh"
sources=$SRCDIR/testsuite/instructions seed=${INSTRUCTION_SEED:-1}

awk -v seed="$seed" -v copies="${INSTRUCTION_COPIES:-16}" -f "$sources/generate.awk" \
	"$sources/forms.txt" >cases.s
arm-linux-gnueabihf-gcc -static -O2 -Wa,-W,-I"$sources" -o prog "$sources/harness.c" cases.s
cp prog twin

# The twin runs from the guest's memory, so that its pages are never freed: QEMU 7.2 crawls if a page
# with so much translated code is used again for data.
# -W turns the warning about any instruction that is left out into an error.
expect_status 0 "$TAP" --vm="$KERNEL" -W -DSTP_NO_OVERLOAD \
	-c "cp twin /tmp; /tmp/twin $seed >unprobed; ./prog $seed >probed" -e '
	global hit[100000]
	probe process("./prog").function("probed_*") { hit[uaddr()]++ }
	probe end {
		foreach (address in hit)
			count++
		println(count)
	}'
diff unprobed probed || fail 'these instructions have another effect when they are probed'

# A condition may fail in every round.
probes=$(grep -c '^probed_' cases.s)
echo "$(wc -l <probed) cases; $(cat stdout) of $probes probes were hit"
[ "$(wc -l <probed)" = "$(grep -c begin_case cases.s)" ] || fail 'not every case ran'
[ "$(cat stdout)" -gt $((probes * 98 / 100)) ] || fail 'too few probes were hit'
