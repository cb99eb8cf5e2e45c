#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
#
# Detaching and attaching, running in the background, and output divided among files.
# on: x86_64
# program: getppid-storm.c
# shellcheck source=testsuite/staprun-lib.sh
. "$SRCDIR/testsuite/staprun-lib.sh"

compile record -DSTP_NO_OVERLOAD -e '
global n, width, ballast
probe begin { println("begin") }
probe syscall.getppid { if (execname() == "prog") printf("%*d%.0s\n", width, ++n, ballast) }
probe syscall.sync { exit() }
probe end { println("end") }'
compile broken -e 'probe begin { error("no good") }'

guest_script <<'END'
cp ./*.ko prog /tmp && cd /tmp || exit

# The newest output is kept, and the rest is counted.
expect_status 0 staprun -L -b 1 record.ko ballast="$(printf %0200d 0)"
expect_match stderr 'staprun -A record'
taskset 1 ./prog
staprun -A record >first 2>first.err &
await has_line first '^20000$'
kill -QUIT $!
expect_exit 0 $! SIGQUIT
expect_match first.err "^WARNING: $((20001 - $(wc -l <first))) lines of output were lost"

# A mistake on attaching, or another run, leaves a detached module alone. So does its own exit().
./prog
sync
expect_status 1 staprun -A record -o /no/such/file
expect_status 1 staprun broken.ko
expect_status 0 staprun -A record
[ "$(tail -n 2 stdout | xargs)" = '40000 end' ] || fail "the end of the recording is missing"
expect_no_modules "after attaching"

expect_status 1 staprun -L broken.ko
expect_match stderr '^ERROR: no good'
staprun -L record.ko 2>/dev/null && staprun -L record.ko 2>/dev/null && staprun -L record.ko 2>/dev/null
is_loaded record_3 || fail "three copies are not loaded"
rmmod record_3 && staprun -d record_2 && staprun -d '*' || fail "cannot delete"
expect_no_modules "by -d"

is_gone() { ! is_loaded record; }
daemon=$(staprun -D -o daemon record.ko) || fail "-D failed"
kill -USR2 "$daemon"
await test -e daemon.1
kill "$daemon"
await is_gone
expect_lines daemon begin
expect_lines daemon.1 end

expect_status 0 staprun -S 1,2 -o 'part%%' record.ko width=199 -c ./prog
[ "$(echo part*)" = 'part%.2 part%.3' ] || fail "-S left $(echo part*)"
[ "$(wc -c <part%.2)" = 1048400 ] || fail "-S did not divide at a line's end"

expect_status 0 staprun --bulk -o bulk record.ko -c 'taskset 1 ./prog; taskset 2 ./prog'
[ "$(grep -c '^[0-9]' bulk_0) $(grep -c '^[0-9]' bulk_1)" = '20000 20000' ] || fail "bulk files are wrong"
END
