#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
#
# The soak in brief: each kind of cycle once, with a fixed seed.
# on: arm64/arm
# program: soak-load.c
# timeout: 900
SOAK_CYCLES=7 SOAK_SEED=1 exec sh "$SRCDIR/testsuite/optional/soak.sh"
