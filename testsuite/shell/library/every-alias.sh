#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
#
# Without DWARF, every alias resolves with every variable that the documentation promises. Each
# variable is printed, since one that is not read is never resolved.
# on: x86_64 arm arm64
# skip-on: mipsel its kernel lets interrupts in at a probe, so the scheduler's aliases are refused
# skip-on: *-rpi a kernel for one CPU balances no load, so scheduler.balance has no function
# tags: smoke
set -eu
# shellcheck source=testsuite/aliases/lib.sh
. "$SRCDIR/testsuite/aliases/lib.sh"
read_tapsets

sed -n 's/^### .probe \(.*\).$/\1/p' reference/*.md | sort >aliases
translate --dump-probe-aliases
sed 's/ .*//' stdout | sort | diff - aliases || fail 'the reference and the parser see different aliases'

awk -f "$tools/fallbacks.awk" parsed/* || fail 'these hide a wrong name; choose between two values'

if grep -qx CONFIG_DEBUG_INFO_BTF_MODULES=y "$(tap-prep "$KERNEL")"/boot/config-*; then
	check_variables 1 --no-dwarf
else
	check_variables 0 --no-dwarf
fi

# Points that an alias marks with `?` would go missing in silence. Debian's kernels have them all,
# except those that only some versions have, and one filter that needs types.
sed -n 's/^probe [^{]*= //p' parsed/* | tr , '\n' | sed -n 's/^ *//; s/ ?\( {.*\)\{0,1\}$//p' |
	sort -u | grep -vxFf aliases | sed 's/.*/probe & { println(1) }/
	/_nfsd.readv/s/.*/%( kernel_v < "6.5" %? & %)/
	/_nfsd.iter_read/s/.*/%( kernel_v >= "6.5" %? & %)/
	/_generic.mmap_prepare/s/.*/%( kernel_v >= "6.17" %? & %)/
	/kmem:.*_node/s/.*/%( kernel_v < "6.1" %? & %)/
	/_nfsd.create4 /s/.*/%( CONFIG_DEBUG_INFO_BTF_MODULES == "y" %? & %)/' >optional.stp
expect_match optional.stp 'kernel\.function'
translate --no-dwarf -p2 optional.stp

definitions=$SRCDIR/runtime/include/tap/syscall
awk -f "$tools/system-calls.awk" "$definitions/types.def" "$definitions/calls.def" >calls.stp
translate --no-dwarf -p2 calls.stp
expect_no_match stderr 'never assigned'
