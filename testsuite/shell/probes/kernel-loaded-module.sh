#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# A module that is loaded before the script starts: its functions, data and watchpoints; and the
# refusal to touch another build of it.
# on: x86_64 arm arm64
# shellcheck source=testsuite/lib.sh
. "$SRCDIR/testsuite/lib.sh"
build_module "$KERNEL" probed.c || fail "cannot build the module"

cat >loaded.stp <<'END'
probe module("./probed.ko").function("probed_top") { println("top ", $probed_counter) }
probe module("./probed.ko").trace("probed_event") { println("event ", $c) }
END
expect_status 0 tap --vm="$KERNEL" -p4 -m loaded loaded.stp
calls='echo calls >/sys/module/probed/parameters/run'
expect_status 0 in-guest "$KERNEL" "insmod probed.ko && staprun -c '$calls' loaded.ko"
expect_lines stdout 'top 41' 'event 7'

watch="insmod probed.ko && staprun -c '$calls' watch.ko"
set -- tap --vm="$KERNEL" -p4 -m watch -e \
	'probe module("./probed.ko").data("probed_watched").write { println(symname(addr())) }'
case $ARCH in
s390x | riscv64 | mipsel)
	expect_status 1 "$@"
	expect_match stderr 'needs CONFIG_HAVE_HW_BREAKPOINT'
	;;
arm | ppc64le)
	expect_status 0 "$@"
	expect_status 1 in-guest "$KERNEL" "$watch"
	expect_match stderr 'cannot step over a watched access|no usable watchpoints'
	;;
*)
	expect_status 0 "$@"
	expect_status 0 in-guest "$KERNEL" "$watch"
	# On arm64 an interrupt can make one access trap twice.
	[ "$(grep -cx probed_leaf stdout)" -ge 3 ] || fail "three writes were not all seen"
	;;
esac

objcopy=$(cross_prefix "$ARCH")objcopy
build_id=$(readelf -n probed.ko | sed -n 's/.*Build ID: //p')
"$objcopy" -O binary -j .note.gnu.build-id probed.ko note
{ head -c 16 note && printf AAAAAAAAAAAAAAAAAAAA; } >other-note
"$objcopy" --update-section .note.gnu.build-id=other-note probed.ko other.ko
mismatch="build-id mismatch.*$build_id.*probed.ko.*(41){20}.*/sys/module/probed/"
expect_status 0 tap --vm="$KERNEL" -p4 -m late -e \
	'probe module("./probed.ko").function("probed_*").call { println("fired") }'
expect_status 0 in-guest "$KERNEL" \
	"! staprun -c 'insmod other.ko; $calls' late.ko 2>late && ! staprun -c '$calls' late.ko 2>early"
expect_no_match stdout fired
expect_match late "$mismatch"
expect_match early "$mismatch"
