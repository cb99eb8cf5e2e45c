#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# Every example in the language's reference pages prints what its `#>` lines say.
# shellcheck source=testsuite/lib.sh
. "$SRCDIR/testsuite/lib.sh"

awk '/^```stp$/ { file = "example-" ++count ".stp"; next }
	/^```$/ { file = "" }
	file { print >file }' "$SRCDIR/docs/language.md" "$SRCDIR/docs/embedded-c.md"
for example in example-*.stp; do
	guru=$(grep -q '%{' "$example" && echo -g)
	expect_status 0 tap --vm="$KERNEL" ${guru:+"$guru"} "$example"
	sed -n 's/^#> \{0,1\}//p' "$example" | diff -u - stdout || fail "$example prints something else"
done
