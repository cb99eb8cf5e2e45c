#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# tap and strace watch the same run of a program on each ABI of the guest. They must see the same
# calls in the same order, with the same results and, but for a few calls, the same text.
# on: x86_64 arm arm64
# tags: smoke
# shellcheck source=testsuite/lib.sh
. "$SRCDIR/testsuite/lib.sh"

root=$(tap-prep --offline --package=strace "$KERNEL") ||
	skip "needs strace for the guest: tap-prep --package=strace $KERNEL"
mkdir lib
cp "$root/usr/bin/strace" .
for library in "$root"/lib/*-linux-*/*.so.? "$root"/usr/lib/*-linux-*/*.so.?; do cp -L "$library" lib; done

case $ARCH in
x86_64) abis='x86_64 i386 x32' ;;
arm64) abis='arm64 arm' ;;
*) abis=$ARCH ;;
esac
for abi in $abis; do
	case $abi in
	x32) build_program x86_64 calls-x32 many_calls.c -mx32 -nostdlib -ffreestanding ;;
	*) build_program "$abi" "calls-$abi" many_calls.c ;;
	esac || fail "cannot build the program for $abi"
	echo "$(echo lib/ld*.so.?) --library-path lib ./strace -s 50 -o /tmp/log ./calls-$abi && cp /tmp/log $abi.strace"
done >run.sh

cat >trace.stp <<'END'
global kernel_name, text
function is_traced() { return substr(execname(), 0, 6) == "calls-" }
probe syscall_any { if (is_traced()) kernel_name = name }
probe syscall.* { if (is_traced()) text = argstr }
probe syscall.exit_group { if (is_traced()) printf("%s exit_group(%s) = ?\n", execname(), argstr) }
probe syscall.*.return {
	# Only an exec can return in a program that did not call it.
	if (is_traced() && !(name == "execve" && retval == 0))
		printf("%s %s(%s) = %s\n", execname(), kernel_name, name == "ppoll" ? text : argstr, retstr)
}
END
expect_status 0 "$TAP" --vm="$KERNEL" -DMAXSTRINGLEN=512 -c 'sh -e run.sh' trace.stp

# Calls where strace decodes more than we do, or leaves arguments out.
different='XXX'

for abi in $abis; do
	sed -n "s/^calls-$abi //p" stdout | sed -E 's/= -[0-9]+ \((E[A-Z]+)\)$/= \1/' >tap.lines
	sed -E -e 1d -e '/^(\+\+\+|\[ Process)/d' -e 's/\) += /) = /' -e 's/= -1 (E[A-Z]+) .*/= \1/' \
		-e 's/^syscall_0x(40000)?22b/555/' "$abi.strace" >strace.lines
	sed -i 's/^1073742379(/555(/' tap.lines
	for tool in tap strace; do
		sed -E 's/\(.*\) = (E[A-Z]+$)?.*/ \1/' $tool.lines >$tool.calls
		grep -Ev "^($different)\(" $tool.lines >$tool.text
	done
	diff -u strace.calls tap.calls || fail "the calls of $abi differ"
	[ "$(cut -d ' ' -f 1 tap.calls | sort -u | wc -l)" -ge 150 ] || fail "too few calls on $abi"
	diff -u strace.text tap.text || fail "the arguments of $abi differ"
	[ "$(wc -l <tap.text)" -ge 150 ] || fail "too few calls were compared in full on $abi"
done
