#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
#
# The Raspberry Pi guest: its limits, its stream, and a staprun without ARMv7 instructions.
# on: arm-rpi
# timeout: 600
# tags: smoke
set -eu
# shellcheck source=testsuite/lib.sh
. "$SRCDIR/testsuite/lib.sh"
hello='probe oneshot { println("hello") }'

expect_status 1 "$TAP" --vm="$KERNEL" --vm-cpus=2 -e "$hello"
expect_match stderr 'cannot have 2 CPUs'
expect_status 1 "$TAP" --vm="$KERNEL" --vm-memory=1024 -e "$hello"
expect_match stderr 'cannot have 1024 MiB'

expect_status 0 "$TAP" --vm="$KERNEL" -e 'probe end { println("end") }' -c 'uname -m'
expect_lines stdout armv6l end

# The reader sleeps until the guest has written more than the pipe and the sockets hold. QEMU must
# not stop meanwhile.
"$TAP" --vm="$KERNEL" -e 'probe end { println("end") }' -c 'head -c 600000 /dev/zero; touch written' | {
	await [ -e written ]
	wc -c >count
}
expect_lines count 600004

# As a board, it is sent a staprun that it can run, although its modules are built with Debian's
# hard-float compiler. The guest has no adapter to spare for ssh, so its port carries the shell.
mkdir transport
printf '#!/bin/sh\nexec in-guest --stdin %s sh\n' "$KERNEL" >transport/ssh
chmod +x transport/ssh
expect_status 0 env PATH="$PWD/transport:$PATH" "$TAP" -v --remote board -e "$hello"
expect_lines stdout hello
expect_match stderr 'sending staprun'

# Only the hard-float toolchain is left on PATH.
root=$(tap-prep "$KERNEL")
[ ! -d "$root/tools" ] || skip "tap-prep fetched this kernel's compiler"
mkdir bin
ln -s /usr/bin/* bin
rm bin/arm-linux-gnueabi-gcc
expect_status 1 env PATH="$PWD/bin" "$TAP" --vm="$KERNEL" -B CROSS_COMPILE=arm-linux-gnueabihf- --doctor
expect_match stdout 'cannot find arm-linux-gnueabi-gcc'
expect_match stdout 'ARMv6.*gcc-arm-linux-gnueabi and libc6-dev-armel-cross'
