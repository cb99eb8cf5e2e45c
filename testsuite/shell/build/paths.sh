#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
#
# A module made by kbuild and one made with its recorded commands import the same versions of the
# same symbols, and behave alike. On arm, a flag that needs a shell makes tap choose kbuild itself.
# on: x86_64 arm
# shellcheck source=testsuite/lib.sh
. "$SRCDIR/testsuite/lib.sh"
PATH=$PATH:/usr/sbin:/sbin

cat >script.stp <<'SCRIPT'
global divisor
probe timer.ms(1) { divisor = 6; exit() }
probe end { printf("%d %d\n", divisor, 10000000000 / divisor) }
SCRIPT

slow=--kbuild
# shellcheck disable=SC2016
[ "$ARCH" != arm ] || slow='-BKCFLAGS=`true`'
expect_status 0 tap --vm="$KERNEL" -p4 -m fast script.stp
expect_status 0 tap --vm="$KERNEL" -p4 -m slow -v "$slow" script.stp
[ "$slow" = --kbuild ] || expect_match stderr 'leaving the build to kbuild|using the cached module'

for module in fast slow; do
	if grep -qx CONFIG_MODVERSIONS=y "$(tap-prep "$KERNEL")"/boot/config-*; then
		modprobe --dump-modversions $module.ko | sort >$module.facts
		expect_match $module.facts module_layout
	fi
	modinfo $module.ko | grep -v '^filename' | sed "s/$module\$/NAME/" | sort >>$module.facts
done
diff -u fast.facts slow.facts || fail "the modules differ"

# shellcheck disable=SC2016
expect_status 0 in-guest "$KERNEL" 'for m in fast slow; do staprun $m.ko; done'
expect_lines stdout '6 1666666666' '6 1666666666'
