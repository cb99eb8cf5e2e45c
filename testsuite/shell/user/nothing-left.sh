#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
#
# However a script ends, a busy program survives it and has its own code back. Two scripts can probe
# the same instructions, and either can end first.
# on: arm arm64/arm x86_64
# program: user-busy.c -O2 -pthread
# shellcheck disable=SC2016 # The dollar signs in single quotes are for the guest.
set -eu
# shellcheck source=testsuite/lib.sh
. "$SRCDIR/testsuite/lib.sh"

expect_status 0 "$TAP" --vm="$KERNEL" -DSTP_NO_OVERLOAD -DMAXSKIPPED=1000000 -p4 -m first -e '
	global ending, seen, has_told
	probe process("./prog").function("work").call { seen |= 1 }
	probe process("./prog").function("work").return { seen |= 2 }
	probe process("./prog").function("hop").return { seen |= 4 }
	probe process("./prog").mark("turn") { seen |= 8 }
	probe timer.ms(20) {
		if (seen == 15 && ending == "error")
			error("as asked")
		if (seen == 15 && ending == "exit")
			exit()
		if (seen == 15)
			println("all fire")
		seen = seen == 15 ? 0 : seen
	}'
cat >guest.sh <<'END'
mkfifo /tmp/questions /tmp/answers
./prog </tmp/questions >/tmp/answers &
program=$!
exec 3>/tmp/questions 4</tmp/answers
ask() { echo "$1" >&3 && read -r answer <&4 && echo "$answer"; }
fires() { : >"$1" && until grep -q 'all fire' "$1"; do sleep 0.05; done; }

for _ in 1 2 3 4 5; do staprun first.ko ending=exit >/dev/null; done
ask exit
staprun first.ko ending=error >/dev/null 2>&1
ask error

staprun first.ko >>/tmp/one &
one=$!
fires /tmp/one
staprun -R first.ko >>/tmp/two &
two=$!
fires /tmp/two
fires /tmp/one
ask 'two scripts'
kill $one && wait $one
fires /tmp/two
ask 'the second alone'
kill -KILL $two
until ask SIGKILL | grep -q whole; do sleep 0.05; done
sleep 1
ask SIGKILL
exec 3>&-
wait $program
END
expect_status 0 in-guest --cpus="$(guest_cpus)" "$KERNEL" 'sh guest.sh'

# The kernel raises a semaphore once for all of its uprobes' users.
case $ABI in arm) both=2 ;; *) both=1 ;; esac
expect_lines stdout 'whole, semaphore 0: exit' 'whole, semaphore 0: error' \
	"changed, semaphore $both: two scripts" 'changed, semaphore 1: the second alone' \
	'whole, semaphore 0: SIGKILL'
