#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
#
# A driver calls a probed function with less and less stack left. Each hit either runs whole or is
# skipped and counted, and no handler comes near the end of the stack.
# on: x86_64 arm arm64
# tags: smoke
# skip-on: s390x QEMU 7.2 can run a module's old code when another is loaded in its place
# module: deep.c
# shellcheck source=testsuite/staprun-lib.sh
. "$SRCDIR/testsuite/staprun-lib.sh"

# MIPS has one CPU, and probes code that has interrupts off only with -g.
cpus=$(guest_cpus) risk=
[ "$ARCH" != mipsel ] || risk=-g

# nested COUNT LOCALS: functions that each keep that many values across the call of the next.
nested() {
	awk -v count="$1" -v locals="$2" 'BEGIN {
		for (f = 1; f <= count; f++) {
			printf "function f%d(x) {", f
			for (i = 0; i < locals; i++) printf " v%d = cpu()", i
			printf " x += f%d(x)", f + 1
			printf " if (x == 12345) x = f%d(v0)", f + 1
			printf " return x"
			for (i = 0; i < locals; i++) printf " + v%d", i
			print " }"
		}
		printf "function f%d(x) { try { return kernel_long(-4096) } catch { return 1 } }\n", f
	}'
}

# handler NAME BODY [MORE-SCRIPT [OPTION...]]
handler() {
	name=$1 body=$2 more=${3:-}
	shift $(($# < 3 ? 2 : 3))
	compile "$name" $risk -DMAXSKIPPED=1000 -DSTP_NO_OVERLOAD "$@" -e "global begun, ended, sink $more
		probe module(\"./deep.ko\").function(\"deep_leaf\") { begun++; $body; ended++ }
		probe end { printf(\"\\nran %d %d\\n\", begun, ended + (sink == 12345)) }"
}

handler fault 'try { sink += kernel_long(-4096) } catch { }'
handler calls 'sink += f1(1)' "$(nested 7 20)"
handler large "$(seq -f 'try { sink += kernel_long(-4096 + cpu() * %g) } catch { }' 150)"
handler recursive 'try { sink += down(1000) } catch { }' \
	'function down(n) { try { sink += kernel_long(-4096) } catch { } return n ? down(n - 1) + 1 : 0 }' \
	-DMAXNESTING=2000 -DMAXACTION=100000
handler built_ins '
	try { sink += task_fd_lookup(-4096, 1) } catch { }
	try { println(user_string_quoted_utf32(16), reverse_path_walk(-4096)) } catch { }
	print_backtrace(); print_ubacktrace(); print_regs()
	println(fp_to_string(long_to_fp(begun), 9))
	try { println(task_backtrace(pid2task(1))) } catch { }'
# The making of the error message runs into a second probe.
handler trap 'try { sink += kernel_long(-4096) } catch { }' \
	'probe kprobe.function("vsnprintf") { sink++ }'
compile failing $risk -DMAXSKIPPED=0 -e 'probe module("./deep.ko").function("deep_leaf") { println(1) }'

# The least that the kernel itself needs to reach a probe, and a little more.
case $ARCH in
ppc64le | s390x) echo 'range="from=12000 to=2400"' ;;
riscv64) echo 'range="from=9000 to=1500"' ;; # raising an irq_work goes deep
mipsel) echo 'range="from=5600 to=900"' ;;
arm | i386) echo 'range="from=5600 to=700"' ;;
*) echo 'range="from=9000 to=1100"' ;;
esac >range.sh

guest_script --cpus="$cpus" <<'END'
. ./range.sh
parameters=/sys/module/deep/parameters

# descend SCRIPT [PARAMETER]
descend() {
	expect_status 0 staprun "$1.ko" -c "taskset 1 insmod deep.ko $range ${2:-}"
	calls=$(cat $parameters/calls) margin=$(cat $parameters/margin)
	rmmod deep
	skipped=$(sed -n 's/.*skipped \([0-9]*\) hits of module.*stack was nearly full.*/\1/p' stderr)
	echo "$*: $calls calls, ${skipped:-0} skipped, $margin bytes never touched"
	[ "${skipped:-0}" -gt 0 ] && [ "$skipped" -lt "$calls" ] || fail "$*: the threshold was not crossed"
	expect_match stdout "^ran $((calls - skipped)) $((calls - skipped))\$"
	[ "$margin" -ge 96 ] || fail "$*: a handler came within $margin bytes of the stack's end"
}
for script in fault calls large recursive built_ins trap; do descend $script; done
# On i386 and on older ARM kernels, a call from another CPU stays on the task's stack.
case $(uname -m)/$(uname -r)/$(nproc) in
i686/* | arm*/5.10.* | */1) ;;
*) descend calls in_an_interrupt=1 ;;
esac

# Passing MAXSKIPPED is reported, but not from the full stack.
expect_status 1 staprun failing.ko -c "insmod deep.ko $range from=${range##*=}"
expect_match stderr 'skipped more than 0 hits'
[ "$(cat $parameters/margin)" -ge 96 ] || fail "the report came near the stack's end"
END
