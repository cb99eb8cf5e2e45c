#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
#
# Starts and stops scripts in every way, under load, while a module and a CPU come and go.
# `make soak` sets SOAK_CYCLES and a fresh SOAK_SEED.
# on: x86_64 arm arm64 arm64/arm
# needs: breakpoints
# program: soak-load.c
# timeout: 900
set -eu
# shellcheck source=testsuite/lib.sh
. "$SRCDIR/testsuite/lib.sh"
soak=$SRCDIR/testsuite/soak

for script in "$soak"/*.stp; do
	# Skipped hits and a busy CPU are expected here, and must not end the run.
	expect_status 0 "$TAP" --vm="$KERNEL" ${KERNEL_TREE:+-r "$KERNEL_TREE"} --no-dwarf -p4 \
		-DMAXSKIPPED=1000000000 -DSTP_NO_OVERLOAD --no-global-var-display -I "$soak/tapset" \
		-m "$(basename "$script" .stp)" "$script"
done
# Where BPF can serve, some runs use it. The greedy script is too large for it.
for name in calls functions transient interrupts programs flood; do
	case $KERNEL/$ABI in *-5.10/*) continue ;; x86_64*/x86_64 | arm64*/arm64) ;; *) continue ;; esac
	"$TAP" --vm="$KERNEL" ${KERNEL_TREE:+-r "$KERNEL_TREE"} --bpf --no-dwarf -p4 -DMAXSKIPPED=1000000000 \
		-DSTP_NO_OVERLOAD --no-global-var-display -I "$soak/tapset" -m $name "$soak/$name.stp" >stdout 2>stderr ||
		expect_match stderr 'cannot run as BPF|BPF back end cannot serve'
done
cp "$soak/inside" .
echo "seed ${SOAK_SEED:=1}"
in-guest "$KERNEL" "cp *.[kb]o inside /root && mv prog /root && cd /root && sh inside ${SOAK_CYCLES:-9} $SOAK_SEED"
