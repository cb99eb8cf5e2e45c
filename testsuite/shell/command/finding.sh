#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
#
# A newcomer's ways in: the list of examples, searching, --explain, hints, and the version for wrappers.
# module: probed.c
# shellcheck disable=SC2016 # The dollars belong to the scripts.
# shellcheck source=testsuite/lib.sh
. "$SRCDIR/testsuite/lib.sh"

expect_status 0 tap --version
[ "$(grep -oiE 'version +[0-9]+\.[0-9]+' stdout)" = 'version 5.6' ] || fail 'a wrapper finds no version'

expect_status 0 tap --example
mv stdout list
expect_no_match list '^.{100}|[^?]$'
for path in "$SRCDIR"/examples/*.stp; do
	name=$(basename "$path" .stp)
	expect_match list "^$name +[A-Z]"
	expect_match "$SRCDIR/examples/README.md" "\[$name\]"
	grep -rqE -e "(example|run) $name\b|$name\.stp" "$SRCDIR/testsuite/shell" || fail "$name has no test"
	expect_status 0 tap --example "$name" --help
	expect_match stdout "^  tap --example $name"
	[ "$(grep -c '^  -G ' stdout)" = "$(grep -c '^global .*=' "$path")" ] || fail "$name does not explain each setting"
done
expect_status 0 tap --example i2c-traffic --help
expect_match stdout '^  -G bus=-1$'
expect_status 1 tap --example i2c-trafic
expect_match stderr "did you mean 'i2c-traffic'"

# pasted OPTION...: every point that was listed can be listed again.
pasted() {
	paste -sd , stdout >points
	sort stdout >listed
	expect_status 0 tap --vm="$KERNEL" "$@" -l "$(cat points)"
	sort stdout | comm -13 - listed | diff /dev/null - || fail 'a point cannot be pasted back'
}
expect_status 0 tap --vm="$KERNEL" --no-dwarf -l '*tcp_sendmsg*'
for point in 'kernel.function\("tcp_sendmsg"\)' 'module\("sunrpc"\).function\("svc_tcp_sendmsg"\)' \
	'kernel.trace\("mptcp:mptcp_sendmsg_frag"\)' tcp.sendmsg; do
	expect_match stdout "^$point\$"
done
pasted --no-dwarf
expect_status 0 tap --vm="$KERNEL" -L getppid
expect_match stdout '^syscall.getppid name:string'
expect_status 0 tap --vm="$KERNEL" -l begin
expect_lines stdout begin
expect_status 0 tap --vm="$KERNEL" -l 'module("./probed.ko").function("*").call, kprobe.module("./probed.ko").function("*")'
expect_no_match stdout '"probed"'
pasted

expect_status 0 tap --vm="$KERNEL" --explain 'user_string()'
expect_match stdout '^function user_string:string\(addr:long, err_msg:string\)$'
sed -n '/^### `user_string:string(addr:long)`/,/^###/p' "$SRCDIR/docs/reference/user_memory.md" | sed '/^###/d; /^$/d' >entry
grep -qFxf entry stdout || fail 'the entry is not that of the reference'
expect_status 0 tap --vm="$KERNEL" --explain nfs.proc3.remove
expect_match stdout '^A name is removed: `filename`'
expect_match stdout '`server_ip`'
expect_status 0 tap --vm="$KERNEL" --explain syscall.openat
expect_match stdout ' filename:string '
expect_status 1 tap --vm="$KERNEL" --explain exename
expect_match stderr "did you mean 'execname'"

# hint SCRIPT TEXT
hint() {
	expect_status 1 tap --vm="$KERNEL" -W -p2 -e "$1"
	grep -qF -e "$2" stderr || { cat stderr && fail "there is no hint: $2"; }
}
hint 'probe begin { printf("%s", execname) }' 'write execname()'
hint 'probe kernel.trace("syscalls:sys_enter_openat") { println(1) }' 'write syscall.openat,'
hint 'probe kernel.trace("sys_exit_read") { println(1) }' 'write syscall.read.return,'
hint 'kprobe:vfs_read { @[comm] = count(); }' 'probe kernel.function("vfs_read")'
hint 'probe kretprobe:vfs_read { println(1) }' 'probe kernel.function("vfs_read").return'
hint 'uprobe:/bin/sh:main { }' 'probe process("/bin/sh").function("main")'
hint 'BEGIN { }' 'probe begin'
hint 'function f(x) {
	if (x)
		return
	x = 1
} probe begin { println(f(1)) }' "write 'return;'"

expect_status 0 tap --vm="$KERNEL" -W -p2 -e '
probe kernel.trace("sched_switch") {
	task = $prev
	if (@defined(task->no_such_member)) println(task->no_such_member)
	if ($next == NULL) println(NULL)
}'
