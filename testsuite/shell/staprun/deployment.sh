#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
#
# A precompiled module takes its globals from the command line, and one that cannot work here is
# refused with the reason.
# on: arm
# shellcheck source=testsuite/staprun-lib.sh
. "$SRCDIR/testsuite/staprun-lib.sh"

compile greet -e 'global who = "nobody", times = 1 probe begin { println(who, " ", times); exit() }'
head -c 9000 greet.ko >truncated.ko
echo 'probe begin {}' >script.ko
: >empty.ko
LC_ALL=C sed 's/\.tap\.identity/.any.identity/' greet.ko >foreign.ko
LC_ALL=C sed 's/\.tap\.identity/.x\x00_stp_other/' greet.ko >systemtap.ko
LC_ALL=C sed 's/tap-module\x001/tap-module\x009/' greet.ko >future.ko
LC_ALL=C sed 's/\(tap-module\x001\x00\)./\19/' greet.ko >release.ko
LC_ALL=C sed 's/\(tap-module\x001\x00[^\x00]*\x00\)[0-9a-f]\{8\}/\1feedface/' greet.ko >rebuilt.ko
! cmp -s greet.ko rebuilt.ko || fail "the module holds no build-id"

guest_script <<'END'
refuses() {
	pattern=$1
	shift
	expect_status 1 staprun "$@"
	expect_match stderr "$pattern"
	expect_no_match stdout .
}
cp ./*.ko /tmp && cd /tmp || exit
expect_status 0 staprun greet.ko
expect_lines stdout 'nobody 1'
expect_status 0 staprun greet.ko 'who=a "b", c=d!' times=-0x100000000
expect_lines stdout 'a "b", c=d! -4294967296'

refuses "no scalar global named 'whom'.*who, times" greet.ko whom=x
refuses "'times' is a number, and '3x' is not" greet.ko times=3x
refuses 'too long.*-DMAXSTRINGLEN=1001' greet.ko who="$(printf %01000d 0)"
refuses 'truncated.ko is truncated' truncated.ko
refuses 'script.ko is not an ELF file' script.ko
refuses 'empty.ko is empty' empty.ko
refuses 'cannot read absent.ko' absent.ko
refuses 'tap did not build it' foreign.ko
refuses 'built by SystemTap' systemtap.ko
refuses 'protocol version 9' future.ko
refuses "running: +$(uname -r | tr + .)" release.ko
refuses 'built for: .*build-id feedface[0-9a-f]{32} \(from /' rebuilt.ko
expect_match stderr 'running: .*build-id [0-9a-f]{40} \(from /sys/kernel/notes\)'

# Debian 11's ARM kernel checks no signatures.
if ! uname -r | grep -q '^5\.10\..*armmp'; then
	echo 1 >/sys/module/module/parameters/sig_enforce
	refuses 'only signed modules \(module.sig_enforce is set\).*--sign-key' greet.ko
	mount -t securityfs none /sys/kernel/security && echo integrity >/sys/kernel/security/lockdown
	refuses 'only signed modules \(lockdown' greet.ko
fi
expect_no_modules "after the refusals"
END
