#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
#
# A function with a return probe is called by the handler of another script's kprobe. The kernel must
# still know of that kprobe when it steps over the probed instruction.
# on: x86_64 arm64
# shellcheck source=testsuite/staprun-lib.sh
. "$SRCDIR/testsuite/staprun-lib.sh"

build_module "$KERNEL" probed.c
compile outer -g -e '
global hits
probe module("./probed.ko").statement("probed_shape@probed.c+5") { hits += ctime(0) != "" }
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
expect_lines outer 3
# Each return is either seen or counted.
has_line inner '^3$' || expect_match stderr 'skipped 3 hits of .*time64_to_tm'
END
