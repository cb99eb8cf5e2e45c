#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
#
# Stacks, symbols and source lines, against the frames that a module and a program know they have.
# on: x86_64 arm arm64
# program: known_stack.c
# module: known_values.c
# checks: backtrace callers stack caller caller_addr task_backtrace print_backtrace print_syms
# checks: print_backtrace_fileline print_stack sprint_backtrace sprint_syms sprint_stack symname
# checks: symdata modname symfileline symfile symline probefunc probemod addr print_regs
# checks: ubacktrace ucallers ustack uaddr print_ubacktrace print_ubacktrace_brief print_usyms
# checks: print_ubacktrace_fileline print_ustack sprint_ubacktrace sprint_usyms sprint_ustack
# checks: usymname usymdata umodname usymfileline usymfile usymline
# shellcheck source=testsuite/lib.sh
. "$SRCDIR/testsuite/lib.sh"

# run SCRIPT COMMAND: the command writes ./frames, whose lines are "FORM|TEXT" for frames 1 and 2.
# Each of the script's sections, headed "== FORM FUNCTION", must have them after the probed frame.
run() {
	expect_status 0 "$TAP" --vm="$KERNEL" ${KERNEL_TREE:+-r "$KERNEL_TREE"} -DMAXSTRINGLEN=2048 \
		-I "$SRCDIR/testsuite/known" -c "$2" "$1"
	[ "$(tail -n 1 stdout)" = 'all agree' ] || { cat stdout && fail "$1 sees other values"; }
	grep '^== ' stdout >headings
	[ "$(grep -c '' headings)" = "$(grep -c '@section(' "$1")" ] || fail "$1 left sections out"
	while read -r _ form name; do
		grep -Fx -A 3 "== $form $name" stdout | tail -n 2 >"$name"
		expect_lines "$name" "$(sed -n "s/.*$form|//p" frames)"
	done <headings
}

cat >kernel.stp <<'END'
@define section(form, name, call) %( println("== kernel-", @form, " ", @name); @call %)

probe module("./known_values.ko").function("known_leaf") {
	@section("hex", "backtrace", println(str_replace(backtrace(), " ", "\n")))
	@section("hex", "callers", println(str_replace(callers(2), " ", "\n")))
	@section("full", "print_backtrace", print_backtrace())
	@section("full", "print_syms", print_syms(backtrace()))
	@section("full", "print_stack", print_stack(backtrace()))
	@section("source", "print_backtrace_fileline", print_backtrace_fileline())
	@section("short", "sprint_backtrace", print(sprint_backtrace()))
	@section("short", "sprint_syms", print(sprint_syms(backtrace())))
	@section("short", "sprint_stack", print(sprint_stack(backtrace())))
	print_regs()
	for (level = 1; level <= 2; level++) {
		at = stack(level)
		@see(sprint("frame ", level), sprintf("%p %s %s|%s", at, symname(at), modname(at), symdata(at)))
		@see(sprint("source ", level), symfileline(at - 1))
		@see(sprint("source ", level), symfile(at - 1) . ":" . symline(at - 1))
	}
	@see("entry", addr()) @see("entry", stack(0))
	@see("caller", caller()) @see("caller", sprintf("known_inner %p", caller_addr()))
	printdln(" ", "probed", probefunc(), probemod(), callers(1) =~ "^[^ ]+ [^ ]+$")
	printdln(" ", "unknown", symname(8), symdata(8), symfileline(8), symfile(8), symline(8))
}

function sleeper_frame:string(task) {
	for (word = tokenize(task_backtrace(task), " "); word != ""; word = tokenize(" "))
		if (symname(strtol(word, 16)) == "sleeper")
			return word
}

probe known.module {
	if (stage == "sleeper")
		@see(stage, sleeper_frame(given))
	else
		@see(stage, sprintf("%s %s|%s", symname(given), modname(given), symdata(given)))
}
END
run kernel.stp 'insmod known_values.ko subject=stacks && dmesg >frames'
expect_match stdout '^probed known_leaf known_values 1$'
expect_match stdout '^unknown 0x8 0x8 0x8 0x8 0x8$'
# The third argument.
expect_match stdout ' (rdx|ecx|r2|x2|r4|r5|a2): 0*5eed1e55\b'

cat >user.stp <<'END'
@define section(form, name, call) %( println("== user-", @form, " ", @name); @call %)

probe process("./prog").function("known_leaf").call {
	@section("hex", "ubacktrace", println(str_replace(ubacktrace(), " ", "\n")))
	@section("hex", "ucallers", println(str_replace(ucallers(2), " ", "\n")))
	@section("full", "print_ubacktrace", print_ubacktrace())
	@section("full", "print_usyms", print_usyms(ubacktrace()))
	@section("full", "print_ustack", print_ustack(ubacktrace()))
	@section("brief", "print_ubacktrace_brief", print_ubacktrace_brief())
	@section("source", "print_ubacktrace_fileline", print_ubacktrace_fileline())
	@section("short", "sprint_ubacktrace", print(sprint_ubacktrace()))
	@section("short", "sprint_usyms", print(sprint_usyms(ubacktrace())))
	@section("short", "sprint_ustack", print(sprint_ustack(ubacktrace())))
	for (level = 1; level <= 2; level++) {
		at = ustack(level)
		@see(sprint("frame ", level), sprintf("%p %s %s|%s", at, usymname(at), umodname(at), usymdata(at)))
		@see(sprint("source ", level), usymfileline(at - 1))
		@see(sprint("source ", level), usymfile(at - 1) . ":" . usymline(at - 1))
	}
	@see("entry", uaddr()) @see("entry", ustack(0))
	printdln(" ", "probed", probefunc(), ucallers(1) =~ "^[^ ]+ [^ ]+$")
	printdln(" ", "unknown", usymname(8), usymdata(8), usymfileline(8), usymfile(8), usymline(8))
}

probe known.program { println("no stage was expected") }
END
"$(cross_prefix "$ABI")nm" -P -t d prog | grep ^known_ >symbols
run user.stp './prog >frames'
expect_match stdout '^probed known_leaf 1$'
expect_match stdout '^unknown 0x8 0x8 0x8 0x8 0x8$'
