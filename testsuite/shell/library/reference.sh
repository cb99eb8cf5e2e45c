#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
#
# Every public name of the library is documented, and docs/reference is what the tapsets say.
set -eu
# shellcheck source=testsuite/lib.sh
. "$SRCDIR/testsuite/lib.sh"

"$SRCDIR/scripts/generate-reference" pages || fail 'a public name has no doc comment'

# The generator reads text, so the parser is asked whether it missed anything.
expect_status 0 "$TAP" --vm="$KERNEL" --dump-functions
sed 's/[:(].*//; /^_/d' stdout | sort -u >defined
tr -s '`, ' '\n' <pages/README.md | sort -u | comm -23 defined - >missing
[ -s defined ] || fail 'no functions are listed'
[ ! -s missing ] || fail "not in the reference: $(cat missing)"

diff -r "$SRCDIR/docs/reference" pages || fail 'docs/reference is stale; run scripts/generate-reference'
