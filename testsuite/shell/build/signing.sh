#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
#
# Modules are signed with the user's key, and a kernel that refuses one says why. None of this
# depends on debugfs.
# needs: openssl
# shellcheck source=testsuite/lib.sh
. "$SRCDIR/testsuite/lib.sh"
# shellcheck source=testsuite/trees
. "$SRCDIR/testsuite/trees"
PATH=$PATH:/usr/sbin:/sbin

compile() {
	tap --vm=arm64 -p4 -e 'probe begin { println("loaded"); exit() }' "$@"
}

openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=tester -keyout "my key" -out cert 2>/dev/null
expect_status 0 compile -m signed --sign-key="my key" --sign-cert=cert
[ "$(modinfo -F signer signed.ko)" = tester ] || fail "the module is not signed by the test's key"
expect_status 0 compile -m plain
[ -z "$(modinfo -F signer plain.ko)" ] || fail "a signature came back from the cache"

expect_refusal 'signing key absent' . compile -m bad --sign-key=absent --sign-cert=cert
expect_refusal 'cannot sign' 'PEM private key' compile -m bad --sign-key=cert --sign-cert=cert
[ ! -e bad.ko ] || fail "an unsigned module was left"

expect_status 0 in-guest arm64 '
	umount /sys/kernel/debug
	staprun signed.ko || exit
	echo 1 >/sys/module/module/parameters/sig_enforce
	! staprun plain.ko 2>plain.log && ! staprun signed.ko 2>signed.log'
expect_lines stdout loaded
expect_match plain.log 'sign'
expect_match plain.log '--sign-key'
expect_match signed.log 'rejected the signature'
