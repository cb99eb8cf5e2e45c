#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
#
# A kernel older than the oldest tested gets one warning and an attempt; the oldest gets none.
set -eu
# shellcheck source=testsuite/lib.sh
. "$SRCDIR/testsuite/lib.sh"
# shellcheck source=testsuite/trees
. "$SRCDIR/testsuite/trees"

script='probe begin { exit() }'
oldest=$(tree_of x86_64-5.10)
expect_status 0 tap -p4 -r "$oldest" -e "$script"
[ ! -s stderr ] || fail "5.10 got a warning: $(cat stderr)"

copy_tree x86_64-5.10 older
rm older/include
mkdir older/include
ln -s "$oldest/include/config" older/include
cp -r "$oldest/include/generated" older/include
sed -i 's/"5\.10\./"5.4./' older/include/generated/utsrelease.h
expect_status 0 tap -p4 -m older -r ./older -e "$script"
expect_match stderr 'warning: kernel 5\.4\..* is older than 5\.10'
[ "$(wc -l <stderr)" = 1 ] || fail "more than one line: $(cat stderr)"
grep -aq 'vermagic=5\.4\.' older.ko || fail 'the module is not for that kernel'
