#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# A random, well-typed script prints the same with and without -u, on x86_64 and arm, and as BPF.
# SEEDS chooses other scripts.
# on: arm
# tags: bpf
# shellcheck source=testsuite/lib.sh
. "$SRCDIR/testsuite/lib.sh"

run() {
	expect_status 0 tap -w -DMAXACTION=1000000 "$@" random.stp
}

for seed in ${SEEDS:-2718}; do
	awk -v seed="$seed" -v probes=20 -f "$SRCDIR/testsuite/tools/random-script.awk" >random.stp
	run --vm=x86_64
	expect_match stdout '^samples '
	mv stdout expected
	run --vm=x86_64 -u ${RUNTIME:+--runtime="$RUNTIME"}
	diff expected stdout || fail "seed $seed: -u changes the output"
	run --vm="$KERNEL" ${RUNTIME:+--runtime="$RUNTIME"}
	diff expected stdout || fail "seed $seed: $KERNEL and x86_64 differ"
done
