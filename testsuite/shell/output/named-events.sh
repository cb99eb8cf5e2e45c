#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
#
# --named-events names a trace's events after their probes, and their fields after what is printed.
# Without it, traces keep their numbered names.
# tags: bpf
# needs: jq babeltrace2
# program: fixed-calls.c
# shellcheck source=testsuite/staprun-lib.sh
. "$SRCDIR/testsuite/staprun-lib.sh"

cat >script.stp <<'END'
global sizes
function show(string_, text) { printf("%s %s\n", string_, text) }
probe syscall.read { if (fd == 77) { printf("%d %d\n", fd, count); printf("%d %d\n", count, count); sizes <<< count } }
probe syscall.read.return { if (fd == 77) show("a", "b") }
probe kernel.trace("sched_process_exit") { if (pid() == target()) printf("%s %d %d\n", execname(), $p->exit_code, 7) }
probe end { struct = @max(sizes); println(struct, @count(sizes)); print(@hist_log(sizes)) }
END
compile named --named-events script.stp
compile plain script.stp
guest_script <<'END'
for module in named plain; do
	for format in json ctf perfetto; do
		expect_status 0 staprun $module.ko --format=$format -o $module.$format -c ./prog
	done
done
END

jq -c '[.event, .fields]' named.json >events
expect_lines events '["syscall.read",{"fd":77,"count":777}]' '["syscall.read",{"count":777,"count_2":777}]' \
	'["syscall.read.return",{"string_":"a","text_2":"b"}]' \
	'["kernel.trace(\"sched:sched_process_exit\")",{"execname":"prog","p_exit_code":0,"arg3":7}]' \
	'["end",{"struct":777,"count_sizes":1}]' '["end",null]'
jq -c 'del(.time, .cpu, .pid, .tid)' plain.json >plain
jq -c 'del(.time, .cpu, .pid, .tid, .event, .fields)' named.json | diff plain - || fail 'the other members differ'

expect_status 0 babeltrace2 named.ctf
expect_match stdout ' syscall\.read: .* fd = 77, count = 777 }$'
expect_match stdout ' syscall\.read\.return: .* string_ = "a", text_2 = "b" }$'
expect_match stdout ' kernel\.trace\("sched:sched_process_exit"\): .* execname = "prog", p_exit_code = 0, arg3 = 7 }$'
expect_match stdout ' end: .* struct = 777, count_sizes = 1 }$'
expect_match stdout ' end: .* buckets = '
expect_status 0 babeltrace2 plain.ctf
expect_match stdout ' print_[0-9]: .* arg1 = 77, arg2 = 777 }$'
expect_match named.perfetto p_exit_code
expect_no_match plain.perfetto p_exit_code
