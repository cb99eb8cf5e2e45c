#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
#
# A kernel of the user's own: built with O=, in Thumb-2, without symbol versions, perf events or
# debugfs. $KERNELS_DIR keeps it between runs.
# timeout: 3600
# shellcheck source=testsuite/lib.sh
. "$SRCDIR/testsuite/lib.sh"

tree=$(build-test-kernel thumb2 "${KERNELS_DIR:-$BUILDDIR/kernels}") || fail "cannot build the kernel"
set -- tap --vm=arm --vm-cpus=1 -r "$tree"

expect_status 0 "$@" --doctor
expect_match stdout '^ok +kprobes '
expect_match stdout '^limited +uprobes '

cat >script.stp <<'SCRIPT'
global seen
probe kernel.function("vfs_read") { if (execname() == "dd" && ulong_arg(3) == 77) seen[symname(addr())]++ }
probe kernel.function("vfs_read").return { if (execname() == "dd" && returnval() == 77) seen["return"]++ }
probe kprobe.function("vfs_write") { if (execname() == "dd" && ulong_arg(3) == 77) seen["write"]++ }
probe syscall.read { if (execname() == "dd" && count == 77) seen["syscall"]++ }
probe end { foreach (name+ in seen) println(name, " ", seen[name]) }
SCRIPT
expect_status 0 "$@" -c 'dd if=/dev/zero of=/dev/null bs=77 count=3' script.stp
expect_lines stdout 'return 3' 'syscall 3' 'vfs_read 3' 'write 3'

expect_status 0 "$@" -c 'modprobe nls_utf8' -e 'probe module("nls_utf8").function("init_nls*") { println(ppfunc()) }'
expect_lines stdout init_nls_utf8

expect_status 1 "$@" -p4 -e 'probe perf.sw.cpu_clock { println(pid()) }'
expect_match stderr CONFIG_PERF_EVENTS

# Yocto's shared artifacts are such a tree without its makefile, beside the source.
mkdir -p shared/kernel-build-artifacts
for name in .config Module.symvers arch include scripts; do cp -a "$tree/$name" shared/kernel-build-artifacts; done
ln -s "$(realpath "$tree/source")" shared/kernel-source
expect_status 0 tap -r shared/kernel-build-artifacts -p4 -m yocto -e 'probe begin { println("yocto"); exit() }'
expect_status 0 in-guest --cpus=1 --tree="$tree" arm 'staprun yocto.ko'
expect_lines stdout yocto

# This kernel trusts the key that its build made.
set -- "$@" --vm-qemu='-append module.sig_enforce=1' -e 'probe begin { println("trusted"); exit() }'
expect_status 1 "$@"
expect_match stderr 'only signed modules'
expect_status 0 "$@" --sign-key="$tree/certs/signing_key.pem" --sign-cert="$tree/certs/signing_key.x509"
expect_lines stdout trusted
