#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
#
# The examples for processes, memory and scheduling, under loads whose counts and times are known.
# The host may delay a guest, so a time has only a lower bound.
# on: x86_64 arm arm64
# skip-on: s390x QEMU 7.2 can run a module's old code when another is loaded in its place
# program: tool-loads.c
# module: stalls.c
# timeout: 600
# shellcheck source=testsuite/tools-lib.sh
. "$SRCDIR/testsuite/tools-lib.sh"

in_guest_first 'insmod stalls.ko' 'mount -t cgroup2 none /mnt' 'echo +memory >/mnt/cgroup.subtree_control' \
	'mkdir /mnt/small' 'echo 20M >/mnt/small/memory.max'
example sleeps './prog nap'
example off-cpu './prog nap'
example process-rate 'exec ./prog multiply' interval=1000
example page-faults './prog fault'
example oom-kills "sh -c 'echo \$\$ >/mnt/small/cgroup.procs; exec ./prog exhaust' $quiet"
example capabilities './prog drop-root'
example identity-changes './prog drop-root'
example wake-up-latency './prog wake-late'
example run-queues './prog crowd' only_cpu=0
example cpu-usage './prog crowd'
example load-average 'cat /proc/loadavg >before'
in_guest_first 'cat /proc/loadavg >after'
example interrupts-off 'sleep 0.05; echo >/sys/module/stalls/parameters/interrupts' shortest=50000
if has_lock_events=$(kernel_is_at_least 5.19 && echo yes); then
	example lock-contention 'echo >/sys/module/stalls/parameters/mutex' shortest=20000
fi
run_examples

expect_count sleeps ' prog +slept +[0-9]{5,} us in (clock_)?nanosleep' 3
expect_figure sleeps ' prog ' 4 150000
expect_figure off-cpu '^prog;.*nanosleep' 2 140000
expect_match process-rate '^ +7 processes +5 threads  prog: 12$'
expect_figure page-faults '^prog ' 2 2000 2200
expect_count oom-kills '^prog\[[0-9]+\] needs memory, so prog\[[0-9]+\] is killed' 1
expect_figure oom-kills killed 10 16000 24000
expect_match capabilities '^prog +CAP_SYS_CHROOT +denied +3$'
expect_match capabilities '^prog +CAP_SETUID +granted +1$'
expect_match identity-changes ' as user 0: setresuid\(65534, 65534, 65534\) = 0$'
expect_match identity-changes ' as user 65534: setuid\(0\) = -1 \(EPERM\)$'
expect_match wake-up-latency '^sleeper .* hog$'
expect_figure wake-up-latency '^sleeper ' 4 250000
# Of four tasks that want one CPU, three wait. Before and after that, none does.
commonest=$(awk '/\|/ && $1 ~ /^[1-9]/ && $NF > most { most = $NF; length_ = $1 } END { print length_ }' run-queues)
[ "$commonest" = 3 ] || { cat run-queues && fail "the queue was mostly $commonest long"; }
expect_figure cpu-usage '^ +0 prog ' 3 10
[ "$(guest_cpus)" = 1 ] || expect_figure cpu-usage '^ +1 prog ' 3 0 5
cut -d ' ' -f 1-3 before after | grep -qFxf load-average || fail "load-average says $(cat load-average), /proc $(cat before after)"
expect_figure interrupts-off 'keep_interrupts_off' 1 195000
[ -n "$has_lock_events" ] || exit 0
expect_figure lock-contention '(contend|wait_for_mutex)_\[k\];.*mutex_lock' 1 1 1
expect_figure lock-contention '(contend|wait_for_mutex)_\[k\];.*mutex_lock' 2 100000
