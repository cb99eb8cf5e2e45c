#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
#
# --doctor tells what works, and gives a remedy for what does not.
# shellcheck source=testsuite/lib.sh
. "$SRCDIR/testsuite/lib.sh"
# shellcheck source=testsuite/trees
. "$SRCDIR/testsuite/trees"

expect_status 0 tap --doctor --vm=arm
expect_match stdout '^Linux .* for arm on the arm guest, build-id [0-9a-f]{40}$'
for subject in headers compiler build kprobes syscalls symbols signatures loader loading; do
	expect_match stdout "^ok +$subject "
done
expect_match stdout ' BTF +not in this kernel'

expect_status 1 tap --doctor -r 0.0-none
expect_match stdout '^BLOCKED +headers '
expect_match stdout ' -> install the package linux-headers-0.0-none'

copy_tree arm tree
sed -i '/^CONFIG_KPROBES=/d; $a CONFIG_MODULE_SIG_FORCE=y' tree/.config
# The usual cache may hold this kernel's DWARF.
expect_status 1 env TAP_CACHE="$PWD/cache" tap --doctor -r ./tree -B CROSS_COMPILE=none-
expect_match stdout '^BLOCKED +compiler +no compiler'
expect_match stdout '^limited +kprobes +unavailable'
expect_match stdout ' -> rebuild the kernel with CONFIG_KPROBES=y'
expect_match stdout '^limited +signatures +enforced'
expect_match stdout '^limited +DWARF '

expect_status 1 tap -p4 -r ./tree -e 'probe kprobe.function("vfs_read") { exit() }'
expect_match stderr CONFIG_KPROBES

printf '#!/bin/sh\necho "error: cc1 is gone" >&2\nexit 1\n' >broken-gcc
chmod +x broken-gcc
expect_status 1 tap --doctor -r ./tree -B CC="$PWD/broken-gcc"
expect_match stdout '^BLOCKED +compiler .*does not work: error: cc1 is gone'
