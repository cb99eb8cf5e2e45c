#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
#
# When a kernel breaks one part of the runtime, scripts that do without it still build, and the
# others get one short message and a log.
# shellcheck source=testsuite/lib.sh
. "$SRCDIR/testsuite/lib.sh"
# shellcheck source=testsuite/trees
. "$SRCDIR/testsuite/trees"

hello='probe begin { println("alive"); exit() }'
kprobe='probe kprobe.function("vfs_read") { exit() }'

# To the compiler, this kernel's kprobes are not what the runtime expects.
set -- -p4 --vm=x86_64 -B KCFLAGS=-Dregister_kprobe=1
expect_status 0 tap "$@" -e "$hello"
expect_refusal "runtime's .* does not compile for kernel" 'full output is in' tap "$@" -e "$kprobe"
expect_match "$(sed -n 's/.*full output is in //p' stderr)" 'note: in expansion of macro'
