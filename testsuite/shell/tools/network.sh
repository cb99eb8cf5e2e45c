#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
#
# The examples for sockets, under loads whose connections, bytes and losses are known.
# on: x86_64 arm arm64
# skip-on: s390x QEMU 7.2 can run a module's old code when another is loaded in its place
# program: tool-loads.c
# shellcheck source=testsuite/tools-lib.sh
. "$SRCDIR/testsuite/tools-lib.sh"

example tcp-lifetimes './prog converse' port=7001
example tcp-backlog './prog overflow; cat /proc/net/netstat >counters' port=7002
example tcp-retransmits "./prog retransmit; awk '/^Tcp: [0-9]/ { print \$13 }' /proc/net/snmp >resent" port=7002
example packet-drops './prog nobody' each=1
example unix-traffic './prog local'
run_examples

expect_count tcp-lifetimes '^prog +[0-9]{3,} +12345 +678 127.0.0.1:[0-9]+ 127.0.0.1:7001$' 1
expect_count tcp-lifetimes '^prog +[0-9]{3,} +678 +12345 127.0.0.1:7001 127.0.0.1:[0-9]+$' 1
dropped=$(awk '$1 == "TcpExt:" { for (i = 1; i <= NF; i++) if (names[i] == "ListenOverflows") print $i; split($0, names) }' counters)
[ "$dropped" -ge 2 ] || fail 'the load has overflowed no queue'
expect_match tcp-backlog "^port 7002: backlog 2, 3 connections came, $dropped attempts were dropped\$"
[ "$(cat resent)" -ge 2 ] || fail 'the load has sent nothing again'
expect_count tcp-retransmits 'SYN_SENT .* 127.0.0.1:7002$' "$(cat resent)"
reason=NO_SOCKET
kernel_is_at_least 5.17 || reason=unknown
expect_figure packet-drops "^ +[0-9]+ $reason +(__udp4_lib_rcv|udp_rcv)" 1 6 6
expect_count packet-drops "^UDP 127.0.0.1:[0-9]+ > 127.0.0.1:7003 dropped in .*: $reason\$" 6
sed -n 's/^ *[0-9]* prog *//p' unix-traffic >received
expect_lines received '6 bytes "hello "' '13 bytes "over a socket"'
