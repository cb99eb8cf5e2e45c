#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
#
# staprun's two halves across a stream: input, output, labels, signals, and a dropped connection.
# on: x86_64
# shellcheck source=testsuite/staprun-lib.sh
. "$SRCDIR/testsuite/staprun-lib.sh"

compile watch -e 'probe begin { println("begin ", remote_id(), remote_uri()) } probe end { print("end") }'

guest_script <<'END'
cp ./*.ko /tmp && cd /tmp && mkfifo up down || exit
serve() {
	{ echo 'Welcome to the board' && exec staprun --serve; } <up >down &
	server=$!
}
client() { exec staprun --stream=4,3 "$@" 3>up 4<down; }

serve
seq 30000 >numbers
(client watch.ko -r 7:board --prefix='7: ' -c 'wc -l; echo complaint >&2') <numbers >stdout 2>stderr || fail "the run failed"
expect_exit 0 $server server
expect_lines stdout '7: begin 7board' '7: 30000' '7: end'
expect_lines stderr '7: complaint'

# A command that does not read its input must not hold up the signal.
serve
(client watch.ko -c 'sleep 1000') </dev/zero >interrupted &
await has_line interrupted begin
kill -INT $!
expect_exit 0 $! client
expect_exit 0 $server server
expect_match interrupted '^end$'

serve
(client watch.ko) >orphaned &
await has_line orphaned begin
kill -KILL $!
wait
expect_no_modules "after the client died"

serve
(client watch.ko) >dropped 2>stderr &
await has_line dropped begin
kill -KILL $server
expect_exit 1 $! client
expect_match stderr 'connection to the target was lost'

echo 'tap-stream 99' >future
expect_status 1 staprun --stream=4,3 watch.ko 3>/dev/null 4<future
expect_match stderr 'stream version 99'
END
