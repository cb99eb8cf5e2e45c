#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
#
# A connection that stays open but falls silent ends the run, after a minute.
# on: x86_64
# shellcheck source=testsuite/staprun-lib.sh
. "$SRCDIR/testsuite/staprun-lib.sh"

compile watch -e 'probe begin { println("begin") }'

guest_script --cpus=1 <<'END'
cp ./*.ko /tmp && cd /tmp && mkfifo up down || exit
staprun --serve <up >down &
server=$!
staprun --stream=4,3 watch.ko 3>up 4<down >output &
await has_line output begin
kill -STOP $!
is_loaded watch || fail "the run ended too soon"
wait $server
expect_no_modules "after the client fell silent"
kill -KILL $!
END
