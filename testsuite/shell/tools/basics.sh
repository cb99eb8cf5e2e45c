#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# The examples for system calls, functions, interrupts and simple buses report what a workload does.
# on: x86_64 arm arm64
# skip-on: s390x its kernel has no I2C or GPIO
# module: toy_board.c
# tags: bpf
# timeout: 600
# shellcheck source=testsuite/tools-lib.sh
. "$SRCDIR/testsuite/tools-lib.sh"

in_guest_first 'insmod toy_board.ko' 'modprobe null_blk gb=1'
toy='echo 1 >/sys/module/toy_board/parameters/exercise'
disk="dd if=/dev/nullb0 of=/dev/null iflag=direct bs=65536 count=7 $quiet"
example opened-files "cat /no/such /proc/version $quiet"
example executions '/bin/sh -c "exit 3"'
example syscall-top "dd if=/dev/zero of=/dev/null bs=1 count=300 $quiet"
example syscall-trace "cd /no/such $quiet"
example failed-calls "cd /no/such $quiet; cd /no/other $quiet"
example file-top "dd if=/dev/zero of=/tmp/data bs=1000 count=5 $quiet"
example signals "sleep 100 & kill -TERM \$!; wait $quiet"
example function-latency "sync; sync" ksys_sync
example call-graph "$toy" ./toy_board.ko
example block-latency "$disk"
example scheduler-delay 'sleep 0.01'
example interrupt-time 'cat toy_board.ko >/dev/null; ping -c 1 127.0.0.1 >/dev/null'
example i2c-traffic "$toy"
example gpio-traffic "$toy"
example tcp-connections "nc 127.0.0.1 9 $quiet; httpd -p 127.0.0.1:8080 -h /tmp; wget -O - http://127.0.0.1:8080 $quiet"
example kernel-leaks "$toy"
run_examples

expect_match opened-files ' -2 \(ENOENT\) +"/no/such"$'
expect_match opened-files ' [0-9]+ +"/proc/version"$'
expect_match executions 'from [0-9]+ +/bin/sh -c "?exit 3'
expect_match executions 'sh ended with status 3 after [0-9]+ ms'
expect_match syscall-top '^(dd|sh|exe) +read +30[0-9] '
expect_match syscall-trace 'chdir\("/no/such"\) = -2 \(ENOENT\) <[0-9]+ us>'
expect_match syscall-trace 'exit_group\(0\)'
expect_match failed-calls '^ +2 sh +ENOENT +chdir\("/no/other"\)'
expect_match file-top '^ +0 +5000 [a-z]+ +/tmp/data$'
expect_match signals '^sh\[[0-9]+\] sends SIGTERM to [a-z]+\[[0-9]+\]'
expect_match function-latency '^ksys_sync: 2 calls'
expect_match function-latency '\|@'
expect_match call-graph ': +-> toy_transfer$'
expect_match call-graph '<- exercise$'
expect_match block-latency '^nullb0: 7 requests'
expect_match scheduler-delay '\|@'
expect_match scheduler-delay '^[a-z].* +[1-9][0-9]* +[0-9]+ +[0-9]+$'
expect_match interrupt-time '^irq [0-9]+ [a-z].* [1-9][0-9]* '
expect_match interrupt-time '^softirq NET_RX +[1-9]'
expect_lines i2c-traffic 'i2c-42 0x48 write   2 bytes 01f0' 'i2c-42 0x48 read    3 bytes ababab' \
	'i2c-42 0x49 write   2 bytes 01f0' 'i2c-42 failed with ENXIO in sh'
expect_match gpio-traffic 'gpio [0-9]+ +is an output sh$'
expect_match gpio-traffic 'gpio [0-9]+ +set to 1 +sh$'
expect_match gpio-traffic 'gpio [0-9]+ +reads 1 +sh$'
expect_match tcp-connections '^fail +127.0.0.1:[0-9]+ 127.0.0.1:9 [a-z]+$'
expect_match tcp-connections '^connect +127.0.0.1:[0-9]+ 127.0.0.1:8080 [a-z]+$'
expect_match tcp-connections '^accept +127.0.0.1:8080 127.0.0.1:[0-9]+'
expect_match kernel-leaks '^ +30000 +10 keep_memory'
