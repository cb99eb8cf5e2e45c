#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
#
# --remote against two boards of different architectures, singly and as a fleet.
# on: arm
# needs: jq babeltrace2 protoc
# program: marked-calls.c
# timeout: 900
# skip-on: *-* one kernel proves the connection
set -eu
# shellcheck source=testsuite/lib.sh
. "$SRCDIR/testsuite/lib.sh"
# shellcheck source=testsuite/board.sh
. "$SRCDIR/testsuite/board.sh"
start_board small arm sudo
start_board large arm64
hello='probe begin { println(%( arch == "arm" %? "small" %: "large" %)) exit() }'
waiting='probe begin { println("begin") } probe end { println("end") }'

# No -a, -r or compiler is named, and the symbols come from the board. staprun is sent once.
expect_status 0 "$TAP" -v --remote ssh://root@small --no-dwarf -c 'mkdir /tmp/new' \
	-e 'probe kernel.function("do_mkdirat") { if (pid() == target()) println(ppfunc()) }'
expect_lines stdout do_mkdirat
expect_match stderr 'sending staprun'

# shellcheck disable=SC2016
text='a "b" $(c) `d` \e; * % '\'
expect_status 0 "$TAP" -v --remote root@small -G "setting=$text" -c "printf '%s\\n' 'x  \$y'" \
	-e 'global setting = "" probe end { println(setting) println(@1) }' "$text"
# shellcheck disable=SC2016
expect_lines stdout 'x  $y' "$text" "$text"
expect_no_match stderr 'sending staprun'

expect_status 0 "$TAP" --remote admin@small -e "$hello"
expect_lines stdout small
expect_status 1 "$TAP" --remote visitor@small -e "$hello"
expect_match stderr 'cannot become root through sudo'
expect_status 1 "$TAP" --remote root@small -r "$(echo "$(tap-prep arm64)"/lib/modules/*/build)" -e "$hello"
expect_match stderr 'arm64'
expect_status 1 "$TAP" --remote telnet://small -e "$hello"
expect_match stderr 'remote takes'

expect_status 0 "$TAP" --remote root@small --doctor
expect_match stdout '^ok +kprobes '

# A sysroot of programs does not cost the kernel its DWARF, in this run or in the next.
if tap-prep --offline --debuginfo arm >/dev/null 2>&1; then
	mkdir programs
	for option in --sysroot=programs -w; do
		expect_status 0 "$TAP" --remote root@small $option -L 'kernel.function("vfs_read").call'
		expect_match stdout 'count:size_t'
	done
fi

# The program is only on the board, and the traces are written here.
ssh root@small 'cat >/tmp/marked && chmod +x /tmp/marked' <prog
for format in json ctf perfetto; do
	# shellcheck disable=SC2016
	expect_status 0 "$TAP" --remote root@small --format=$format -o trace.$format -c /tmp/marked \
		-e 'probe process("/tmp/marked").mark("step") { printf("step %d\n", $arg1) }'
done
jq -es '.[1].args == [1] and .[0].execname == "marked"' trace.json || fail "the JSON trace is wrong"
babeltrace2 trace.ctf | grep -q 'text = "step 1' || fail "the CTF trace is wrong"
protoc --decode_raw <trace.perfetto | grep -q '"marked"' || fail "the Perfetto trace is wrong"

# A board whose host key is not the known one is refused, and the rest of the fleet runs.
printf 'Host impostor\nHostKeyAlias large\n%s\n' "$(grep -A 2 '^Host small' ssh_config | tail -n 2)" >>ssh_config
expect_status 1 "$TAP" --remote root@small --remote root@impostor --remote root@large \
	--remote-prefix -e "$hello"
sort stdout >sorted
expect_lines sorted '0: small' '2: large'
expect_match stderr 'Host key verification failed'

expect_status 0 "$TAP" -v --remote root@small --remote root@large --format=ctf -o fleet -e "$hello"
expect_match stderr 'building for 2 kernels side by side'
babeltrace2 fleet-1 | grep -q 'text = "large' || fail "a board of the fleet has no trace of its own"

has_begun() {
	[ "$(grep -c begin merged 2>/dev/null)" = "$1" ]
}

env --default-signal=INT setsid "$TAP" --remote root@small --remote root@large -o merged -e "$waiting" &
await has_begun 2
kill -s INT -- -$!
wait $! || fail "status $? after SIGINT"
expect_lines merged begin begin end end

is_disarmed() {
	ssh root@large 'cat /proc/modules; pidof staprun; :' >state && cmp -s state idle
}

ssh root@large cat /proc/modules >idle
"$TAP" --remote root@large --format=ctf -o dropped -e "$waiting" 2>stderr &
await grep -qrs begin dropped --exclude=metadata
! is_disarmed || fail "a running script cannot be told from none"
kill -s KILL "$(pgrep -P $! -x ssh)"
! wait $! || fail "a dropped connection went unreported"
await is_disarmed
babeltrace2 dropped | grep -q 'text = "begin' || fail "the trace of a dropped connection does not open"

# A busy Thumb program survives a dropped connection, and has its own code back.
build_program arm busy user-busy.c -O2 -pthread
ssh root@large 'cat >/tmp/busy && chmod +x /tmp/busy' <busy
mkfifo questions
ssh root@large /tmp/busy <questions >answers &
busy=$!
exec 3>questions
"$TAP" --remote root@large -DSTP_NO_OVERLOAD -o hits -e '
	global hits
	probe process("/tmp/busy").function("hop").return, process("/tmp/busy").mark("turn") { if (++hits == 100) println("hit") }' 3>&- &
await grep -qs hit hits
echo during >&3
await grep -q during answers
kill -s KILL "$(pgrep -P $! -x ssh)"
! wait $! || fail "a dropped connection went unreported"
await is_disarmed
echo afterwards >&3
exec 3>&-
wait $busy || fail "the program did not survive"
expect_lines answers 'changed, semaphore 1: during' 'whole, semaphore 0: afterwards'

for board in $boards; do kill -0 "$board" || fail "a board's kernel crashed: $(cat ./*.log)"; done
ssh root@small dmesg >messages
ssh root@large dmesg >>messages
expect_no_match messages 'WARNING: CPU|BUG:'
