#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
#
# Plain `tap -e` on a machine under lockdown=integrity, with no compiler or headers; and then with
# both, but no key. The guest borrows this machine's libraries.
# on: x86_64
set -eu
# shellcheck source=testsuite/lib.sh
. "$SRCDIR/testsuite/lib.sh"

[ "$(uname -m)" = x86_64 ] || skip "needs an x86_64 host, whose programs the guest can run"
[ "$KERNEL" = x86_64 ] || skip "one kernel proves the local path"
root=$(tap-prep "$KERNEL")
cp "$SRCDIR/testsuite/lib.sh" "$root"/boot/config-* .

cat >inside <<'END'
. ./lib.sh
ln -s /usr/lib64 /lib64
ln -s /usr/lib/x86_64-linux-gnu /lib
mount -t tmpfs tmpfs /usr/src
mkdir -p /boot /tmp/work && cp config-* /boot && cd /tmp/work || exit
export PATH=/bin TAP_CACHE=/tmp/cache
! command -v gcc || fail "the guest has a compiler"
script='probe kernel.function("do_mkdirat").call { if (pid() == target()) printf("%s %o\n", kernel_string($name->name), $mode) }'

expect_status 0 "$TAP" -e "$script" -c 'mkdir /tmp/new'
expect_lines stdout '/tmp/new 777'
expect_lines stderr "tap: running as BPF, since there are no headers for kernel $(uname -r)"

# The kernel's symbols and types are read once for each boot. Its addresses change with the next.
ls -i /tmp/cache/symbols-1/* /tmp/cache/btf-1/* >indexes
expect_status 0 "$TAP" -e "$script" -c 'mkdir /tmp/second'
expect_lines stdout '/tmp/second 777'
ls -i /tmp/cache/symbols-1/* /tmp/cache/btf-1/* | cmp - indexes || fail "they were read again"
echo another >boot_id
mount --bind boot_id /proc/sys/kernel/random/boot_id
expect_status 0 "$TAP" --bpf -p2 -e "$script"
! ls -i /tmp/cache/symbols-1/* /tmp/cache/btf-1/* | grep -Fxf indexes || fail "they outlived the boot"

expect_status 1 "$TAP" --runtime=kernel -e "$script"
expect_match stderr 'error: no headers for kernel'
expect_status 1 "$TAP" -e 'probe procfs.read { $value = "x" }'
expect_match stderr 'cannot run as BPF instead'
expect_match stderr 'error: no headers for kernel'

expect_status 0 "$TAP" --doctor
expect_match stdout '^limited +lockdown +integrity'
expect_match stdout '^limited +as a module +unavailable: there are no headers'
expect_match stdout '^ok +as BPF .*chooses it by itself'

ln -s "$1"/usr/src/* /usr/src
expect_status 0 env PATH=/bin:/usr/bin "$TAP" -e 'probe oneshot { println(%( runtime == "bpf" %? "BPF" %: "module" %)) }'
expect_lines stdout BPF
expect_lines stderr 'tap: running as BPF, since lockdown=integrity admits only signed modules'
END
expect_status 0 in-guest --qemu='-append lockdown=integrity' --share=/usr --share="$root" --share="$SRCDIR" \
	--share="$BUILDDIR" "$KERNEL" "TAP='$TAP' sh inside '$root'"
