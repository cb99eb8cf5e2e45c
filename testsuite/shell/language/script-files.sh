#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
#
# Scripts as editors save them, and scripts past the limits of size and nesting.
set -eu
# shellcheck source=testsuite/lib.sh
. "$SRCDIR/testsuite/lib.sh"

refused() {
	expect_status 1 "$TAP" --vm="$KERNEL" -p2 "$1"
	expect_match stderr "$2"
	[ "$(wc -c <stderr)" -lt 10000 ] || fail "the message about $1 is too long"
}

printf '#!/usr/bin/stap\n# note\nprobe begin {\n  print("é") // x\n}\n' >clean.stp
"$TAP" --vm="$KERNEL" -p1 clean.stp >expected
mkdir 'as saved'
sed 's/$/\r/' clean.stp >'as saved/crlf'
tr '\n' '\r' <clean.stp >'as saved/cr'
printf '\357\273\277%s' "$(cat clean.stp)" >'as saved/bom, no newline'
sed "s/^  /$(printf '\302\240\342\200\213')/" clean.stp >'as saved/wide spaces'
{ printf '/* \0\377\200 */ # \0\1\n' && cat clean.stp; } >'as saved/bytes'
for encoding in UTF-16 UTF-16LE UTF-16BE UTF-32; do
	iconv -f UTF-8 -t $encoding 'as saved/crlf' >"as saved/$encoding"
done
for file in 'as saved'/*; do
	"$TAP" --vm="$KERNEL" -p1 "$file" | cmp - expected || fail "$file is read differently"
done

printf 'probe begin { print(\342\200\234a\342\200\235) }' >quotes.stp
refused quotes.stp '1:21: error: typographic quotes'
printf 'probe begin { x = 2 \342\200\223 1 }' >dash.stp
refused dash.stp 'typographic dash'
printf '\377\376p\0r' >cut.stp
refused cut.stp 'looks like UTF-16'
: >empty.stp
refused empty.stp 'is empty'
refused /dev/zero 'too large: the limit is 8 MiB'

# repeated COUNT BEFORE OPEN MIDDLE CLOSE AFTER
repeated() {
	awk -v n="$1" -v before="$2" -v left="$3" -v middle="$4" -v right="$5" -v after="$6" 'BEGIN {
		printf "%s", before
		for (i = 0; i < n; i++) printf "%s", left
		printf "%s", middle
		for (i = 0; i < n; i++) printf "%s", right
		print after
	}' >long.stp
}

# Just within the limit a script goes all the way to C; far past it, it is refused.
nesting() {
	repeated 1900 'global x probe begin { ' "$@" ' print(x) }'
	expect_status 0 "$TAP" --vm="$KERNEL" -p3 long.stp
	repeated 50000 'global x probe begin { ' "$@" ' print(x) }'
	refused long.stp 'nests too deeply: the limit is 2000'
}

nesting '(' 'x++' ')'
nesting '{' 'x++' '}'
nesting '' 'x = x' ' + x'
nesting 'x = ' '1' ''
nesting 'x ? 1 : ' 'x++' ''
nesting 'if (x) x++ else ' 'x--' ''

repeated 1100000 'probe begin {' ';' '' '' '}'
refused long.stp 'too long: the limit is 1000000 tokens'
repeated 40 '@define two(x) %( @x @x %) probe begin {' '@two(' '' ')' '}'
refused long.stp 'macros expand to too much'
repeated 16 '@define two(x) %( @x @x %) probe begin {' '@two(' "\"$(printf '%050000d' 0)\"" ')' '}'
refused long.stp 'macros expand to too much'
repeated 40 'probe a' '.{b,c}' '' '' ' {}'
refused long.stp 'too many probe points'
