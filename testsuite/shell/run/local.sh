#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
#
# Plain `tap -e`, compiler and all, on the machine that it probes: the x86_64 guest borrows this
# machine's programs and runs them as its own.
# on: x86_64
# timeout: 900
set -eu
# shellcheck source=testsuite/lib.sh
. "$SRCDIR/testsuite/lib.sh"
[ "$(uname -m)" = x86_64 ] || skip "needs an x86_64 host, whose programs the guest can run"
[ "$KERNEL" = x86_64 ] || skip "one kernel proves the local path"
root=$(tap-prep "$KERNEL")

script() {
	echo "probe kernel.function(\"do_mkdirat\") { if (pid() == target()) println($1) }"
}

# An emulated compiler would take minutes over the runtime, so another script's build caches that.
in-guest "$KERNEL" true
mkdir -m 700 cache
for area in kernels guests loaders; do ln -s "${root%/kernels/*}/$area" cache; done
expect_status 0 env TAP_CACHE="$PWD/cache" "$TAP" --vm="$KERNEL" --no-dwarf -p4 -e "$(script 'ppfunc(), 0')"

cat >inside <<EOF
set -e
ln -s /usr/lib64 /lib64
ln -s /usr/lib/x86_64-linux-gnu /lib
ln -sf /usr/bin/dash /bin/sh
mount -t tmpfs tmpfs /usr/src
ln -s '$root'/usr/src/* /usr/src
mkdir /tmp/cache
cp -r cache/recipes cache/objects /tmp/cache
export PATH=/usr/bin:/usr/sbin TAP_CACHE=/tmp/cache
'$TAP' -v -e '$(script 'ppfunc()')' -c 'mkdir /tmp/new'
cat /proc/modules >modules
EOF
expect_status 0 in-guest --share=/usr --share="$root" --share="$SRCDIR" --share="$BUILDDIR" \
	"$KERNEL" 'sh inside'
cat stderr
expect_lines stdout do_mkdirat
expect_no_match modules '^s?tap'
