#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
#
# A probe in the function that ends a module's code fires, or is refused where the kernel would
# crash on it. That depends on whether the function's length is odd, so both are tried.
# on: x86_64
# tags: smoke
# shellcheck source=testsuite/staprun-lib.sh
. "$SRCDIR/testsuite/staprun-lib.sh"

for name in last_odd last_even; do
	build_module "$KERNEL" $name.c || fail "cannot build $name"
done
compile watch -e 'probe module("./last_odd.ko").function("stop").return,
	module("./last_even.ko").function("stop").return { println("returned") }
	probe kernel.function("vfs_read").call { if (pid() < 0) println("never") }'
guest_script <<'END'
expect_status 0 staprun watch.ko -c 'for m in last_odd last_even; do insmod $m.ko && rmmod $m; done'
cat stdout stderr >both
[ "$(grep -Ec "^returned$|the module's last function" both)" = 2 ] || fail "$(cat both)"
expect_match stdout returned
END
