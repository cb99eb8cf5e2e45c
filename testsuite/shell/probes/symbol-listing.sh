#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
#
# A System.map gives the same answers when it is first read, and later from its index in the cache.
# on: x86_64
set -eu
# shellcheck source=testsuite/lib.sh
. "$SRCDIR/testsuite/lib.sh"

modules=$(echo "$(tap-prep "$KERNEL")"/lib/modules/*)
release=${modules##*/}
mkdir -p "root/lib/modules/$release" root/boot
ln -s "$modules/build" "$modules/source" "root/lib/modules/$release"
export TAP_CACHE="$PWD/cache"

# write_map PREFIX: three names for each address, so that some of them straddle the index's pages.
write_map() {
	awk -v prefix="$1" 'BEGIN {
		print "ffffffff81000000 T _text\nffffffff81000000 T _stext\nffffffff81000000 T schedule"
		for (i = 200; i > 0; i--)
			printf "ffffffff81%04x00 t __%s%d\nffffffff81%04x00 T %s%d\nffffffff81%04x00 t _%s%d\n",
				i, prefix, i, i, prefix, i, i, prefix, i
		print "ffffffff81100000 t " prefix "7.isra.0\nffffffff81100100 T sprint_symbol"
		print "ffffffff81100200 T register_module_notifier\nffffffff81200000 T _etext"
	}' >"root/boot/System.map-$release"
	touch -d 2011-04-05 "root/boot/System.map-$release" # as a reproducible build would
}

list() {
	expect_status 0 "$TAP" --sysroot="$PWD/root" -l "$1"
	sed -i 's/.*("\(.*\)")$/\1/' stdout
}

for prefix in old old new; do
	grep -qs " ${prefix}1$" "root/boot/System.map-$release" || write_map $prefix
	list "kernel.function(\"${prefix}19?\")"
	seq 190 199 | sed "s/^/$prefix/" | cmp - stdout || fail "a pattern gave: $(cat stdout)"
	list "kernel.function(\"${prefix}7\")"
	expect_match stdout "^${prefix}7$"
	# An address stands for the function that holds it, whose plainest name the handler is told.
	seq 200 | awk '{ printf "probe kernel.function(0xffffffff81%04x10) { println(ppfunc()) }\n", $1 }' >places.stp
	expect_status 0 "$TAP" --sysroot="$PWD/root" -p3 places.stp
	grep -o "\"_*${prefix}[0-9]*\"" stdout | sort -u >found
	seq 200 | sed "s/.*/\"$prefix&\"/" | sort | cmp - found || fail "the addresses gave: $(cat found)"
done
