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

# The marks are those of the compiler.
# shellcheck disable=SC2016
grep -h -B 2 '^This needs a module' pages/*.md | sed -n 's/^### `\([a-z_0-9]*\)\(:[a-z]*\)\?()`/\1/p' >marked
expect_match marked '^get_cycles$'
expect_no_match marked '^(pid|ubacktrace)$'
sed 's/.*/probe begin { &() }/' marked >marked.stp
expect_status 1 "$TAP" --vm=x86_64 --bpf -g -u -p2 marked.stp
for line in $(seq "$(wc -l <marked)"); do expect_match stderr "^marked.stp:$line:.*cannot run as BPF"; done
diff -r "$SRCDIR/docs/reference" pages || fail 'docs/reference is stale; run scripts/generate-reference'
