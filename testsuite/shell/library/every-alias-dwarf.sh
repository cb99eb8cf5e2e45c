#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
#
# With DWARF, every alias resolves with every variable that it documents or sets, in each inlined
# copy too.
# on: x86_64 arm arm64
# skip-on: mipsel its kernel lets interrupts in at a probe, so the scheduler's aliases are refused
# needs: debuginfo
set -eu
# shellcheck source=testsuite/aliases/lib.sh
. "$SRCDIR/testsuite/aliases/lib.sh"
read_tapsets
check_variables 2
