#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
#
# A function with a return probe is called by the handler of another script's kprobe. The kernel must
# still know of that kprobe when it steps over the probed instruction.
# on: x86_64 arm64
# shellcheck source=testsuite/staprun-lib.sh
. "$SRCDIR/testsuite/staprun-lib.sh"

build_module "$KERNEL" probed.c
# Every line, since the kernel steps over only some kinds of instruction, and imitates others.
compile outer -g -e '
global hits
probe module("./probed.ko").statement("probed_shape@probed.c:*") { hits += ctime(0) != "" }
probe end { println(hits) }'
compile inner -e '
global returns
probe kernel.function("time64_to_tm").return { returns += execname() == "sh" }
probe end { println(returns) }'

guest_script <<'END'
insmod probed.ko
[ ! -e /proc/sys/debug/kprobes-optimization ] || echo 0 >/proc/sys/debug/kprobes-optimization
echo 'for i in 1 2 3; do echo calls >/sys/module/probed/parameters/run; done' >load
expect_status 0 staprun -o inner inner.ko -c 'staprun -o outer outer.ko -c "sh load"'
expect_match outer '^[1-9][0-9]$'
# Each return is either seen or counted.
cmp -s inner outer || expect_match stderr "skipped $(cat outer) hits of .*time64_to_tm"
END
