#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
#
# Functions that act on the run, the terminal or the kernel, and those that describe the run.
# on: x86_64 arm arm64
# checks: ansi_clear_screen ansi_cursor_hide ansi_cursor_show ansi_cursor_save ansi_cursor_restore
# checks: ansi_cursor_move ansi_new_line ansi_reset_color ansi_set_color ansi_set_color2
# checks: ansi_set_color3 log warn error assert exit abort system switch_file module_name module_size
# checks: remote_id remote_uri tz_gmtoff tz_name tz_ctime printk dump_stack ftrace raise panic
# shellcheck source=testsuite/staprun-lib.sh
. "$SRCDIR/testsuite/staprun-lib.sh"

cat >effects.stp <<'END'
global act = ""

function terminal() {
	ansi_clear_screen(); ansi_cursor_move(3, 4); ansi_cursor_save(); ansi_cursor_restore()
	ansi_cursor_hide(); ansi_cursor_show(); ansi_new_line()
	ansi_set_color(31); ansi_set_color(32, 43); ansi_set_color(33, 44, 1)
	ansi_set_color2(34, 45); ansi_set_color3(35, 46, 4); ansi_reset_color()
}

function messages() {
	log("one"); log("two\n"); log("")
	warn("a warning")
	assert(1); assert(-1, "not this")
	try { assert(0) } catch (why) { println(why) }
	try { assert(0, "this") } catch (why) { println(why) }
	error("an error")
	println("not reached")
}

function zone() {
	printdln("|", tz_gmtoff(), tz_name(), tz_ctime(1000000000))
	second = gettimeofday_s()
	for (today = tz_ctime(); tz_ctime(second) != today; second++) {}
	println(second <= gettimeofday_s())
}

probe begin {
	if (act == "terminal") terminal()
	if (act == "messages") messages()
	if (act == "zone") zone()
	if (act == "remote") printdln("|", remote_id(), remote_uri())
	if (act == "files") { println("before"); switch_file(); println("after") }
	if (act == "exit") { exit(); println("finished") }
	if (act == "abort") { try { abort() } catch {} println("not reached") }
	if (act == "system") system("echo $((6 * 7)) >/tmp/answer")
	if (act == "panic") panic("as the script asked")
}

probe end { if (act == "exit" || act == "abort") println("end") }

probe syscall.chdir {
	if (pid() != target())
		next
	if (act == "module")
		printdln(" ", module_name(), module_size())
	if (act == "kernel") {
		printk(5, "a notice, 100%s"); printk(7, "a detail")
		ftrace("a trace")
		dump_stack()
		raise(%( arch == "mips*" %? 17 %: 12 %))
	}
}
END
compile effects -g effects.stp

guest_script <<'END'
run() { expect_status "$1" staprun -c "${3:-true}" effects.ko "act=$2"; }

# The sequences are those of ECMA-48 and of console_codes(4).
run 0 terminal
printf '\033[%b' '1;1H' J '4;3H' s u '?25l' '?25h\n' 31m '43;32m' '44;33;1m' '45;34m' '46;35;4m' '0;0m' |
	cmp - stdout || fail "wrong control sequences"

run 1 messages
expect_lines stdout one two '' 'assertion failed' this
expect_match stderr '^WARNING: a warning'
expect_match stderr '^ERROR: an error'

(export TZ=XYZ-5:30 && run 0 zone && expect_lines stdout "-19800|XYZ|$(date -d @1000000000 '+%c %Z')" 1) || exit

run 0 remote
expect_lines stdout '-1|'
expect_status 0 staprun -r 3:ssh://board -c true effects.ko act=remote
expect_lines stdout '3|ssh://board'

mkdir /tmp/files
expect_status 0 staprun -o /tmp/files/out -c true effects.ko act=files
expect_lines /tmp/files/out before
expect_lines /tmp/files/out.1 after

# Nothing else ends these runs.
expect_status 0 staprun effects.ko act=exit
expect_lines stdout finished end
expect_status 0 staprun effects.ko act=abort
expect_lines stdout end

run 0 system 'until [ -s /tmp/answer ]; do usleep 20000; done'
expect_lines /tmp/answer 42

# Each of the two sizes is rounded down.
run 0 module 'cd /sys/module/effects && cat coresize >/tmp/size'
IFS=' /' read -r name data text contexts unit <stdout
lost=$(($(cat /tmp/size) / 1024 - ${data%data} - ${text%text}))
[ "$name $unit" = 'effects kb' ] && [ $lost -ge 0 ] && [ $lost -le 1 ] && [ "${text%text}" -gt 0 ] &&
	[ "${contexts%ctx}" -ge 0 ] || fail "$(cat stdout) for a module of $(cat /tmp/size) bytes"

# A stack on the console would be taken for a warning.
dmesg -n 1
run 0 kernel 'trap "echo signalled" USR2; cd /; true'
expect_lines stdout signalled
dmesg -r >log
expect_match log '^<5>.* a notice, 100%s$'
expect_match log '^<7>.* a detail$'
expect_match log 'CPU: [0-9]+ .*PID: [0-9]+ Comm: sh '
expect_match log 'dump_stack'
expect_match /sys/kernel/tracing/trace ': a trace$'
END

expect_status 125 in-guest "$KERNEL" 'staprun effects.ko act=panic'
expect_match stderr 'Kernel panic - not syncing: as the script asked'
