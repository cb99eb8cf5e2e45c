#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
#
# staprun among others: a module run twice at once, other users, a PID namespace, CPU hotplug and
# a machine that is short of memory.
# on: x86_64 arm64
# program: getppid-storm.c
# shellcheck source=testsuite/staprun-lib.sh
. "$SRCDIR/testsuite/staprun-lib.sh"

compile count -DSTP_NO_OVERLOAD -e '
global n
probe begin { println("begin") }
probe syscall.getppid { if (execname() == "prog") n++ }
probe end { println(module_name(), " ", n) }'
compile calls -e 'global n probe syscall_any { if (pid() == target() && n++ == 0) println(name) }'
compile huge -e 'global a[30000000] probe begin { a[1] = "x"; println(a[1]); exit() }'
compile printk -e 'probe oneshot { println(module_name()) }'

guest_script <<'END'
cp ./*.ko prog "$(command -v staprun)" /tmp && cd /tmp || exit

echo 0 >/sys/devices/system/cpu/cpu1/online || fail "cannot take a CPU offline"
staprun count.ko >first &
first=$!
await has_line first begin
echo 1 >/sys/devices/system/cpu/cpu1/online
staprun count.ko >second &
await has_line second begin
taskset 2 ./prog
echo 0 >/sys/devices/system/cpu/cpu1/online

expect_status 1 staprun -A count
expect_match stderr 'in use by another staprun'
mkdir -p /etc && echo 'nobody:x:65534:65534::/:/bin/sh' >>/etc/passwd
chmod a+rx ./*.ko staprun
expect_status 1 su nobody -c '/tmp/staprun /tmp/count.ko'
expect_match stderr 'only root.*sudo'
expect_status 1 su nobody -c 'cat /proc/tap-count'
expect_match stderr 'Permission denied'
# This root owns the file, but has no capability outside its own namespace.
expect_status 1 unshare -r cat /proc/tap-count
expect_match stderr 'Operation not permitted'

kill $first $!
wait
expect_lines first begin 'count 20000'
expect_lines second begin 'count_2 20000'
echo 1 >/sys/devices/system/cpu/cpu1/online

# The first that probes see of the command is its exec.
expect_status 0 unshare -p -f --mount-proc staprun calls.ko -c "./prog 'an argument'"
expect_lines stdout execve

# Built-in code has this name.
expect_status 0 staprun printk.ko
expect_lines stdout printk_2

expect_status 1 staprun huge.ko
expect_match stderr 'not enough kernel memory: the script needs [0-9]+ KiB.*MAXMAPENTRIES'
expect_no_modules "at the end"
END
