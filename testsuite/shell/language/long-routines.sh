#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# A very long handler or function is compiled in parts. Every kind of jump can leave a part, and
# locals, locks and results outlive it.
# shellcheck source=testsuite/lib.sh
. "$SRCDIR/testsuite/lib.sh"

filler=$(seq 70 | sed 's/.*/n += 1/')
cat >long.stp <<SCRIPT
global ticks
function long_one(x) {
  $filler $filler
  if (x == 1) return sprint("returned ", n)
  $filler $filler
  if (x == 2) next
  error(sprint("failed ", n))
  $filler $filler
}
function long_one(x) { return "next" }
probe timer.ms(1) {
  if (ticks++) next
  for (i = 0; i < 5; i++) {
    $filler
    if (i == 1) continue
    $filler
    if (i == 2) break
    $filler
  }
  try { printdln(" ", n, long_one(1), long_one(2)); $filler println(long_one(3)) } catch (e) { println(e) }
  $filler
  exit()
  if (n) next
  $filler
  println("unreachable")
}
SCRIPT
expect_status 0 tap --vm="$KERNEL" -DMAXACTION=5000 long.stp
expect_lines stdout '420 returned 140 next' 'failed 280'
