#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
#
# Wide entry and return probes go through ftrace, and see what kprobes would: arguments on the stack,
# results, callers, and the same again under a second script's return probes. Ctrl-C ends the arming.
# on: x86_64 arm arm64
# timeout: 120
# shellcheck source=testsuite/staprun-lib.sh
. "$SRCDIR/testsuite/staprun-lib.sh"

case $KERNEL in
*-5.10 | i386 | ppc64le | s390x | riscv64 | mipsel) skip "return probes do not go through ftrace on this kernel" ;;
esac
need_config CONFIG_DYNAMIC_FTRACE
build_module "$KERNEL" probed.c
# shellcheck disable=SC2016
script='
@define probed %( module("./probed.ko") %)
global idle
probe kernel.function("tcp_*").call { idle++ }
probe @probed.function("probed_mixed") {
	printf("%d %#x %d %d %s %d %d %d %d %d\n", $a, $b, $c, $d, kernel_string($e), $f, $g, $h, $i, $j)
}
probe @probed.function("probed_mixed").return { printf("%d\n", $return) }
probe @probed.function("probed_wide").return { if (@entry($value) < 0) printf("%d\n", $return) }
probe @probed.function("probed_leaf") { if ($from == 1) println(symname(stack(1)), " ", symname(stack(2))) }
probe @probed.function("probed_middle").return { if (@entry($from) == 1) println(probefunc()) }
probe end { if (idle < 0) println(idle) }'
compile first -e "$script"
compile second -e "$script"
compile slow -e 'global n probe kernel.function("*_event_*").call { n++ }'

guest_script <<'END'
insmod probed.ko
cat >load <<'LOAD'
cat /sys/kernel/tracing/enabled_functions >traced
cat /sys/kernel/debug/kprobes/list >kprobes
echo calls >/sys/module/probed/parameters/run
LOAD
expect_status 0 staprun -o first first.ko -c 'staprun -o second second.ko -c "sh load"'
for output in first second; do
	expect_lines $output '-1 0x123456789ab 4294967294 -4 five 6 7 -8 -38654705673 10' -5000 \
		-8589934594 'probed_middle probed_top' probed_top
done
for function in probed_mixed probed_wide probed_leaf tcp_sendmsg; do
	expect_match traced "^$function .*\(2\)"
done
grep -v DISABLED kprobes >enabled
expect_no_match enabled 'probed_|tcp_sendmsg\+'

staprun -c 'touch armed' slow.ko 2>stderr &
until [ "$(head -n 20 /sys/kernel/debug/kprobes/list | wc -l)" = 20 ]; do :; done
kill -TERM $!
wait
[ ! -e armed ] || fail 'the arming went on to its end'
cat /sys/kernel/debug/kprobes/list /sys/kernel/tracing/enabled_functions >left
expect_no_match left .
END
