#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
#
# The structured formats hold the events of the text output, in order, and count what is lost.
# on: arm
# tags: bpf
# needs: jq babeltrace2 protoc
# program: marked-calls.c
# shellcheck source=testsuite/staprun-lib.sh
. "$SRCDIR/testsuite/staprun-lib.sh"

build_program "$ABI" storm getppid-storm.c
# shellcheck disable=SC2016
compile mixed -e '
global s, slept
probe begin { printf("%s %d %#x\n", "q\"\\\t\001\377é", -5, -1); s <<< 5; s <<< -3 }
probe process("./prog").mark("step") { printf("step %d\n", $arg1) }
probe syscall.getppid { if (pid() == target()) println(name) }
probe syscall.getppid.return { if (pid() == target()) println(name, " returned") }
probe kernel.trace("sched_process_exit") { if (pid() == target()) println("exit of ", execname()) }
probe end { print(@hist_log(s)) }'
compile flood -DSTP_NO_OVERLOAD -e '
global n, ballast
probe syscall.getppid { if (execname() == "storm") printf("%d%.0s\n", ++n, ballast) }'

guest_script <<'END'
for format in text json ctf perfetto; do
	expect_status 0 staprun mixed.ko --format=$format -o $format -c ./prog
done
mkdir /tmp/small && mount -t tmpfs -o size=32k none /tmp/small
for format in json ctf perfetto; do
	# With staprun stopped, the buffers overflow.
	expect_status 0 staprun flood.ko ballast="$(printf %0200d 0)" -b 1 --format=$format -o /tmp/lossy.$format \
		-c 'kill -STOP $PPID; taskset 1 ./storm; kill -CONT $PPID'
	expect_status 1 staprun flood.ko --format=$format -o /tmp/small/cut.$format -c ./storm
	expect_match stderr 'No space left'
	mv /tmp/lossy.$format /tmp/small/cut.$format .
done
END

expect_match text '^step 1$'
expect_match text '^exit of prog$'
tail -n +2 text >wanted

jq -j .text json | tail -n +2 | diff wanted - || fail "json differs from text"
jq -es '.[0].args[0] == "q\"\\\t\u0001\u00ffé" and .[0].args[1] == -5 and .[0].probe == "begin" and
	.[1].execname == "prog" and .[1].pid > 0 and ([.[].time] | . == sort) and
	.[-1].buckets == [{min: -3, max: -2, count: 1}, {min: 4, max: 7, count: 1}]' json || fail "json is wrong"
expect_match json ',18446744073709551615\]'
# shellcheck disable=SC2016
jq -es '(map(select(.type == "loss").lines) | add) as $lost |
	$lost > 0 and $lost + (map(select(.type == "print")) | length) == 20000' lossy.json || fail "json miscounts"
jq -es 'length > 0' cut.json || fail "a json trace that was cut short does not open"

expect_status 0 babeltrace2 ctf
expect_no_match stderr .
expect_match stdout 'probe = "begin".*arg2 = -5, arg3 = 0xFFFFFFFFFFFFFFFF'
expect_match stdout 'histogram: .*min = -3, count = 1'
sed -n '2,$s/.*{ text = "\([^"]*\)".*/\1/p' stdout | tr -d '\n' | sed 's/\\n/\n/g' | diff wanted - || fail "ctf differs from text"
expect_status 0 babeltrace2 lossy.ctf
lost=$(sed -n 's/.*discarded \([0-9]*\) event.*/\1/p' stderr | awk '{ n += $1 } END { print n + 0 }')
[ "$lost" -gt 0 ] || fail "ctf reports no discards"
[ $((lost + $(wc -l <stdout))) = 20000 ] || fail "ctf miscounts"
expect_status 0 babeltrace2 cut.ctf
expect_match stdout 'arg1 = 1,'

# Field 9 of an event is its type: 1 begins a slice, 2 ends it and 3 is an instant.
protoc --decode_raw <perfetto >decoded || fail "the Perfetto trace does not parse"
types=$(sed -n 's/^    9: //p' decoded | tr -d '\n')
[ "$types" = 312312333 ] || fail "the Perfetto events are $types"
expect_match decoded '^      5: "prog"'
protoc --decode_raw <lossy.perfetto | grep -q '23: "loss"' || fail "the Perfetto trace shows no loss"
protoc --decode_raw <cut.perfetto | grep -q '23: "1"' || fail "a Perfetto trace that was cut short does not open"
