#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
#
# tap-prep's answers from the cache, its refusals, and what a failed download leaves behind.
set -eu
# shellcheck source=testsuite/lib.sh
. "$SRCDIR/testsuite/lib.sh"

root=$(tap-prep "$KERNEL")
release=$(ls "$root/lib/modules")
for file in "boot/vmlinuz-$release" bin/busybox "lib/modules/$release/modules.dep" \
	"lib/modules/$release/build/Module.symvers" "lib/modules/$release/source/Makefile"; do
	[ -f "$root/$file" ] || fail "$root lacks $file"
done
expect_no_match "$root/lib/modules/$release/build/Makefile" 'include /'

# Packages share a directory, whatever their order, and need no security archive.
both=$(TAP_CACHE=$PWD/packages TAP_SECURITY_MIRROR="file:$PWD/absent" \
	tap-prep --package=media-types --package=netbase mipsel 2>stderr)
expect_match stderr 'going on without its updates'
for file in etc/mime.types etc/services; do [ -f "$both/$file" ] || fail "$both lacks $file"; done
expect_status 0 env TAP_CACHE="$PWD/packages" tap-prep --offline --package=netbase --package=media-types mipsel
expect_lines stdout "$both"

export TAP_MIRROR="file:$PWD/absent" TAP_SECURITY_MIRROR="file:$PWD/absent"
expect_status 0 tap-prep "$KERNEL"
expect_lines stdout "$root"
[ ! -s stderr ] || fail "a cached kernel is not answered quietly"

expect_status 1 tap-prep vax
expect_match stderr "unknown kernel 'vax'.* arm64"
expect_status 1 tap-prep s390x-6.12
expect_match stderr "unknown kernel"
expect_status 1 tap-prep
expect_match stderr 'name a kernel'
expect_status 1 tap-prep --package=../x arm
expect_match stderr 'not the name of a Debian package'

export TAP_CACHE="$PWD/a cache"
expect_status 1 tap-prep --offline --debuginfo arm
expect_match stderr 'run: tap-prep --debuginfo arm'

mkdir -p "$TAP_CACHE/kernels/.arm.partial/root"
expect_status 1 tap-prep arm
expect_match stderr 'cannot read the package lists'
[ ! -s stdout ] || fail "a failure printed a directory"
ls -A "$TAP_CACHE/kernels" >left
expect_lines left .arm.lock
