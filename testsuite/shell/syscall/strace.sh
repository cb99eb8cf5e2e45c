#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# tap and strace watch the same run of a program on each ABI of the guest. They must see the same
# calls in the same order, with the same errors and, but for a few calls, the same text.
# on: x86_64 arm arm64
# tags: bpf smoke
# shellcheck source=testsuite/lib.sh
. "$SRCDIR/testsuite/lib.sh"

# Debian 11's strace writes structures in an older style, so its kernel gets Debian 12's.
root=$(tap-prep --offline --package=strace "${KERNEL%-5.10}") ||
	skip "needs strace for the guest: tap-prep --package=strace ${KERNEL%-5.10}"
mkdir lib
cp "$root/usr/bin/strace" .
find "$root" -path '*/lib/*-linux-*' -name '*.so.?' -exec cp -L {} lib \;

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
	echo "$(printf '%s\n' lib/ld*.so.? | head -n 1) --library-path lib ./strace -s 50 -o /tmp/log ./calls-$abi && cp /tmp/log $abi.strace"
done >run.sh

cat >trace.stp <<'END'
global kernel_name
function is_traced() { return substr(execname(), 0, 6) == "calls-" }
probe syscall_any { if (is_traced()) kernel_name = name }
probe syscall.exit_group { if (is_traced()) printf("%s exit_group(%s) = ?\n", execname(), argstr) }
probe syscall.*.return {
	# Only an exec can return in a program that did not call it.
	if (is_traced() && !(name == "execve" && retval == 0))
		printf("%s %s(%s) = %s\n", execname(), kernel_name, argstr, retstr)
}
END
expect_status 0 "$TAP" --vm="$KERNEL" ${RUNTIME:+--runtime="$RUNTIME"} -DMAXSTRINGLEN=512 -c 'sh -e run.sh' trace.stp

# Calls where strace decodes more than we do, or leaves arguments out.
different='epoll_pwait2|getrandom|ioctl|membarrier|mknodat|msgrcv|rseq|semctl|set_thread_area|sync_file_range2'

# arm64's strace takes these structures of a 32-bit program for 64-bit ones.
misread='fcntl|gettimeofday|sendmsg|sigaltstack'

for abi in $abis; do
	sed -n "s/^calls-$abi //p" stdout | sed -E 's/= -[0-9]+ \((E[A-Z]+)\)$/= \1/' >tap.lines
	sed -E -e 1d -e '/^(\+\+\+|\[ Process)/d' -e 's/\) += /) = /' -e 's/= -1 (E[A-Z]+) .*/= \1/' \
		-e 's/data=0x123456789/data={u32=591751049, u64=4886718345}/' \
		-e 's/rlim_max=2147483647/rlim_max=RLIM_INFINITY/' -e 's/(0x5, 0x6), 0x[0-9a-f]+/\1/' \
		-e 's/^syscall_0x1b9/epoll_pwait2/' -e 's/(SCHED_FIFO, )\{sched_priority=5\}/\1[5]/' \
		-e 's/^syscall_0x19f/415/' "$abi.strace" >strace.lines
	sed -i -E 's/^arm_sync_file_range/sync_file_range2/; s/^arm_//' tap.lines
	ignored=$different
	[ "$ARCH/$abi" != arm64/arm ] || ignored="$different|$misread"
	for tool in tap strace; do
		sed -E 's/\(.*\) = (E[A-Z]+$)?.*/ \1/' $tool.lines >$tool.calls
		grep -Ev "^($ignored)\(" $tool.lines | sed "s/) = .*/)/" >$tool.text
	done
	expect_match tap.lines '^sync_file_range2?.99, 4886718345, 4886718346, SYNC_FILE_RANGE_WRITE'
	expect_match tap.lines '^fcntl.*l_start=-3, l_len=4'
	expect_match tap.lines '^sendmsg.*"127.0.0.1".*iov_base="a"'
	diff -u strace.calls tap.calls || fail "the calls of $abi differ"
	[ "$(cut -d ' ' -f 1 tap.calls | sort -u | wc -l)" -ge 150 ] || fail "too few calls on $abi"
	diff -u strace.text tap.text || fail "the arguments of $abi differ"
	[ "$(wc -l <tap.text)" -ge 150 ] || fail "too few calls were compared in full on $abi"
done
