#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
#
# Starts and stops scripts in every way, under load, while a module and a CPU come and go.
# `make soak` sets SOAK_CYCLES and a fresh SOAK_SEED.
# on: x86_64 arm arm64 arm64/arm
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
cp "$soak/inside" .
echo "seed ${SOAK_SEED:=1}"
in-guest "$KERNEL" "cp *.ko inside /root && mv prog /root && cd /root && sh inside ${SOAK_CYCLES:-9} $SOAK_SEED"
