#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
#
# A board runs a script as BPF when asked, and by itself where no module can be built or loaded.
# on: arm64
# skip-on: *-* one kernel proves the connection
set -eu
# shellcheck source=testsuite/lib.sh
. "$SRCDIR/testsuite/lib.sh"
# shellcheck source=testsuite/board.sh
. "$SRCDIR/testsuite/board.sh"

start_board large arm64
script='probe syscall.mkdirat { if (pid() == target()) println(argstr) }'
expect_status 0 "$TAP" --remote root@large --bpf --no-dwarf -c 'mkdir /tmp/new' -e "$script"
expect_lines stdout 'AT_FDCWD, "/tmp/new", 0777'
expect_no_match stderr .

ssh root@large 'echo 1 >/proc/sys/kernel/modules_disabled'
expect_status 0 "$TAP" --remote root@large --no-dwarf -c 'mkdir /tmp/newer' -e "$script"
expect_lines stdout 'AT_FDCWD, "/tmp/newer", 0777'
expect_lines stderr 'tap: running as BPF, since kernel.modules_disabled is set'
expect_status 1 "$TAP" --remote root@large --runtime=kernel -e 'probe oneshot { println("ran") }'
expect_match stderr 'modules_disabled is set'

# A workstation that has no tree for the board's kernel takes the configuration from the board.
root=$(tap-prep "$KERNEL")
mkdir -m 700 cache
ln -s "${root%/kernels/*}/loaders" cache
ssh root@large 'mount -o remount,rw / && mkdir -p /boot && cat >"/boot/config-$(uname -r)"' <"$(echo "$root"/boot/config-*)"
expect_status 0 env TAP_CACHE="$PWD/cache" "$TAP" --remote root@large -c 'mkdir /tmp/newest' -e "$script"
expect_lines stdout 'AT_FDCWD, "/tmp/newest", 0777'
expect_match stderr '^tap: running as BPF, since there are no headers'
