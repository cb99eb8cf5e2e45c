#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
#
# A module for another build of the same release is refused, with a message that says so.
# shellcheck source=testsuite/lib.sh
. "$SRCDIR/testsuite/lib.sh"
# shellcheck source=testsuite/trees
. "$SRCDIR/testsuite/trees"

# Build A is the guest's kernel. In build B, struct module has changed.
copy_tree arm b
sed -i 's/^0x[0-9a-f]*\(.module_layout\)/0x12345678\1/' b/Module.symvers
expect_status 0 tap -p4 -m layout -r ./b -e 'probe begin { println("loaded"); exit() }'

# In build C, only addresses may have moved, which symbol versions do not show.
expect_status 0 tap --doctor --vm=arm
id=$(sed -n 's/.*, build-id //p' stdout)
other=$(printf '%s\n' "$id" | tr 0-9a-f 1-9a-f0)
expect_status 0 tap -p4 -m moved --vm=arm -e 'probe kernel.function("vfs_read") { println("fired"); exit() }'
sed -i "s/$id/$other/g" moved.ko

expect_status 0 in-guest arm '! staprun layout.ko 2>layout.log && ! staprun moved.ko 2>moved.log'
[ ! -s stdout ] || fail "a handler ran on the wrong kernel"
expect_match layout.log 'another build|different build'
expect_match moved.log "$id"
expect_match moved.log "$other"
expect_match moved.log '/sys/kernel/notes'
