#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
#
# --vm-package: dynamically linked programs run at their usual paths, and can be probed.
# on: x86_64 arm64-latest arm-rpi riscv64
# timeout: 900
# shellcheck disable=SC2016 # The dollar signs in single quotes belong to scripts.
set -eu
# shellcheck source=testsuite/lib.sh
. "$SRCDIR/testsuite/lib.sh"

expect_status 1 "$TAP" --vm-package=mawk -e 'probe begin {}'
expect_match stderr 'vm-package.* need --vm'
expect_status 1 "$TAP" --vm="$KERNEL" --vm-package='mawk sed' -e 'probe begin {}'
expect_match stderr "one Debian package, not 'mawk sed'"

# awk is a link that mawk's postinst makes. busybox has an awk and a sed too, and Debian 12 keeps
# sed outside /usr.
set -- --vm="$KERNEL" --vm-package=mawk --vm-package=sed
echo shared >file
cat >script.stp <<'END'
probe process("awk").begin { println("awk") }
probe process("/usr/bin/[am]*wk").end { println("ended once") }
probe process("/usr/bin/sed").library("libc.so*").function("exit") {
	if (execname() == "sed")
		println("sed exits with ", int_arg(1))
}
END
expect_status 0 "$TAP" "$@" -o events script.stp -c 'awk "BEGIN { print 6 * 7 }"
	sed s/shared/seen/ file; /usr/bin/env /bin/sed -n q5 file; /usr/bin/sed --version | head -n 1 | grep -o "GNU sed"
	readlink -f /bin/awk; /sbin/modprobe brd && ls /dev/ram0; touch /etc/new && echo written'
expect_lines stdout 42 seen 'GNU sed' /usr/bin/mawk /dev/ram0 written
expect_match events '^sed exits with 5$'
grep -v ^sed events >rest
expect_lines rest awk 'ended once'

(cd /usr/bin && "$TAP" "$@" -e 'probe begin {}') 2>stderr && fail "tap started in /usr/bin"
expect_match stderr 'would hide the packages'
