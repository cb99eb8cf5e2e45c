#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
#
# Handlers that are rare but long are stopped and reported, whether their time goes into statements
# or into work that MAXACTION does not count, and whatever other hits they hide among. Unchecked,
# each would keep its CPU for many minutes.
# on: x86_64 arm
# program: getppid-storm.c
# shellcheck source=testsuite/staprun-lib.sh
. "$SRCDIR/testsuite/staprun-lib.sh"

compile long -DMAXACTION=2000000000 -DMAXSTRINGLEN=1048576 -e '
global kind, text, half, numbers[300000]
probe begin {
	for (text = "a"; strlen(text) < 1000000; text .= substr(text, 0, 1000000 - strlen(text))) ;
	half = substr(text, 0, 500000) . "b"
	for (i = 0; kind == "slice" && i < 300000; i++) numbers[i, i] = 1
}
probe timer.s(2) {
	try {
		if (kind == "search") println(isinstr(text, half))
		if (kind == "replace") println(strlen(str_replace(text, half, "")))
		if (kind == "match") println(substr(text, 0, 65000) =~ "(a*){150}b")
		while (kind == "slice") if ([*, -1] in numbers) println("found")
		while (kind == "copy") half = text . half
	} catch { println("caught") }
	println("not stopped")
	exit()
}
probe error { println("stopped") }'

# The other probe makes hits frequent, so that only a sample of them is timed.
compile hidden -DMAXACTION=2000000000 -e '
global calls
probe syscall.getppid { calls++ }
probe syscall.getppid { if (execname() == "prog" && ++own == 10007) while (1) ; } global own
probe error { println("stopped") }
probe end { println(calls) }'

# With the default limits. The keys are long, and differ only at their ends.
compile sorting -e '
global names
probe begin { for (i = 0; i < 2048; i++) names[sprintf("%250d", i * 7919 % 2048)] = i }
probe timer.s(2) {
	for (round = 0; round < 80; round++) {
		foreach (name+ in names limit 2047) break
		foreach (name- in names limit 2047) break
	}
	exit()
}
probe error { println("stopped") }'

# No one of these is too long, and together they leave the CPU idle half of the time.
compile bursts -DMAXACTION=2000000000 -e '
probe timer.ms(10) {
	for (from = ktime_get_ns(); from / 1000000000 % 4 < 2 && ktime_get_ns() - from < 195000000;) ;
}
probe error { println("stopped") }'

# A begin probe may take as long as it likes, but shares its CPU and ends with staprun.
compile endless -DMAXACTION=2000000000 -DMAXSTRINGLEN=65536 -e '
probe begin { s = sprintf("%8000s", ""); s .= s . s . s; while (1) n += isinstr(s . s, s . "x"); println(n) }'

guest_script --cpus=1 <<'END'
stopped() {
	expect_status 1 staprun "$@"
	expect_lines stdout stopped
	expect_match stderr 'overhead exceeded.*overloaded CPU 0 for [0-9]+ of 1000 ms.*STP_OVERLOAD_THRESHOLD'
}
for kind in search replace slice copy; do stopped long.ko kind=$kind; done
stopped hidden.ko -c ./prog
stopped bursts.ko

staprun endless.ko &
await is_loaded endless
sleep 1
kill -9 $!
wait
stopped long.ko kind=match
expect_no_modules "a killed run's begin probe did not end"
stopped sorting.ko
END
