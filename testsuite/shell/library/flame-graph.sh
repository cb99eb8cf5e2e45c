#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
#
# The flame-graph example samples whole stacks, and the documented command draws them.
set -eu
# shellcheck source=testsuite/lib.sh
. "$SRCDIR/testsuite/lib.sh"

build_program "$ABI" prog user-workload.c -O2
expect_status 0 "$TAP" --vm="$KERNEL" -DMAXSTRINGLEN=2048 "$SRCDIR/examples/flame-graph.stp" -c './prog 15'
expect_match stdout '^prog;_start;.*;main;(sort_numbers|save|load);.* [0-9]+$'

draw=/usr/share/perl5/Devel/NYTProf/flamegraph.pl
[ -f $draw ] || skip "needs the package libdevel-nytprof-perl"
perl $draw stdout >flame.svg
expect_match flame.svg '<title>main \([0-9,]+ samples'
