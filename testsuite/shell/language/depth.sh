#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
#
# However deep a script, a library or a program's DWARF is, tap translates it or says why not.
# shellcheck disable=SC2016 # The dollar signs in single quotes belong to scripts.
set -eu
# shellcheck source=testsuite/lib.sh
. "$SRCDIR/testsuite/lib.sh"
tree=$(echo "$(tap-prep "$KERNEL")"/lib/modules/*/build)
[ "$(gcc -dumpmachine)" = x86_64-linux-gnu ] || skip "needs an x86_64 host"
export DEBUGINFOD_URLS=

# stack KIB: the size of tap's stack from here on. Frames are far larger under the sanitizers.
stack() {
	stack_bytes=$(($1 * 1024))
	[ -z "${ASAN_OPTIONS:-}" ] || stack_bytes=$((stack_bytes * 8))
}

translate() {
	status=$1
	shift
	expect_status "$status" prlimit --stack="$stack_bytes:" "$TAP" -r "$tree" "$@"
}

# accepted REGEX ARGUMENT..., refused REGEX ARGUMENT...
accepted() {
	pattern=$1
	shift
	translate 0 "$@"
	expect_match stdout "$pattern"
}

refused() {
	pattern=$1
	shift
	translate 1 "$@"
	expect_match stderr "$pattern"
}

# chain FIRST LAST TEXT: TEXT for each number, with that number for <i> and the one after for <j>.
chain() {
	awk -v first="$1" -v last="$2" -v text="$3" 'BEGIN {
		count = split(text, pieces, /<[ij]>/)
		for (k = 1; k < count; k++) {
			at += length(pieces[k]) + 3
			is_next[k] = substr(text, at - 1, 1) == "j"
		}
		step = first <= last ? 1 : -1
		for (i = first; i != last + step; i += step) {
			for (k = 1; k < count; k++) printf "%s%d", pieces[k], i + is_next[k]
			printf "%s", pieces[count]
		}
	}'
}

repeat() {
	chain 1 "$1" "$2"
}

compile() {
	gcc -g -w -o "$1" "$1.c"
}

# Chains have no limit, so they must fit a small stack, which a short chain is enough to show.
stack 256
n=10000

# Calls
links() {
	chain "$1" "$2" 'function f<i>() { return f<j>() }\n'
}
{ links 1 $n && echo "function f$((n + 1))() { return g++ } global g"; } >calls
echo 'probe timer.s(1) { print(f1()) }' | cat calls - >script
accepted "f$((n + 1))" -p3 script
accepted "f$((n + 1))" -p3 -u script
echo 'probe begin { f1() }' | cat calls - >script
accepted "f$((n + 1))" -p2 script
# Elaboration meets the last function first, and the emitter's walks the first.
{ cat calls && echo 'probe timer.s(1) { f1() } probe end {' && chain $n 1 'f<i>()\n' && echo '}'; } >script
accepted "f$((n + 1))" -p3 script
{ links 1 $n && echo "function f$((n + 1)):long() { return f1() } probe begin { print(f1()) }"; } >script
accepted "f$((n + 1))" -p3 script
{ chain $n 1 'function f:long(x):<i> { if (x) next; return f(<i>) }\n' && echo 'probe timer.s(1) { print(f(1)) }'; } >script
accepted 'next_overload' -p3 script
loops() {
	chain 1 $n 'function f<i>() { foreach (k in a) f<j>() }\n'
	echo "function f$((n + 1))() { $1 } global a probe begin { a[1] = 1; f1() }"
}
loops 'print(1)' >script
accepted "f$((n + 1))" -p2 script
loops 'a[2] = 2' >script
refused "script:1:34: error: 'f2' changes 'a' while a foreach" -p2 script

# Libraries
mkdir functions macros probes
{ links 1 $n && echo "function f$((n + 1))() { return 7 } probe deep = begin { x = f1() }"; } >functions/all.stp
accepted '^deep x:long$' -I functions -L deep
spread() {
	awk -v directory="$1" -v suffix="$2" '{ file = directory "/" NR suffix; print >file; close(file) }'
}
{ chain 1 1000 '%( @m<j> == 7 %? @define m<i> %( 7 %) %)\n' && echo '@define m1001 %( 7 %)'; } | spread macros .stpm
accepted 'print\(7\)' -I macros -p1 -e 'probe begin { print(@m1) }'
echo '%( @m1 == 7 %? @define m1001 %( 7 %) %)' >macros/1001.stpm
refused '1001.stpm:1:4: error: .*@m1' -I macros -p1 -e 'probe begin { print(@m1) }'
{ chain 1 300 'global g<i> probe end { print(g<j>++) }\n' && echo 'global g301'; } | spread probes .stp
ln -s . probes/linux
accepted 'g301' -I probes -p2 -e 'probe begin { print(g1++) }'

# Wildcards
accepted '^begin$' -l "begin$(repeat 30000 '*')"
{ echo 'probe begin' && repeat 30000 '**a' && echo '{ }'; } | tr -d '\n' >script
refused 'no match for the probe point' -p2 script

# C types that pass through variables and functions
cat >list.c <<'END'
struct list { long value; struct list *next, ***********far; int low:3, bits:3; };
long visit(struct list *list) { end: return list->value; }
int main(void) { return 0; }
END
compile list
visit='probe process("./list").function("visit")'
{ echo "$visit { v1 = \$list" && chain 1 $n 'v<j> = v<i> ? v<i>->next : 0\n' && echo "print(v$((n + 1))->value) }"; } >script
accepted tap_load -p2 script
{ links 1 $n && echo "function f$((n + 1))() { return \$list } $visit { print(f1()->value) }"; } >script
accepted tap_load -p2 script
{ echo 'probe begin {' && chain 1 $n 'v<i> = v<j>\n' && echo "v$((n + 1)) = \"\"; print(v1) }"; } >script
accepted 'v1:string' -p2 script
{ echo 'probe begin { print(7)' && chain 1 $n 'v<i> = v<j>\n' && echo "v$((n + 1)) = 1 }"; } >script
accepted 'print.*7' -w -p2 script
expect_no_match stdout 'v[0-9]'

# Programs
stack 512
n=4000
{
	echo "struct s$((n + 1)) { long last; }; struct a$((n + 1)) { long last; };"
	echo "struct b41 { long double last; }; typedef long t$((n + 1)); typedef struct s$((n + 1)) *p$((n + 1));"
	chain $n 1 'struct s<i> { struct s<j> inner; }; typedef t<j> t<i>;\n'
	chain $n 1 'struct a<i> { struct a<j>; };\n'
	chain 40 1 'struct b<i> { struct b<j> left, right; };\n'
	echo "void types(struct s1 *nested, struct a1 *anonymous, struct b1 *wide, t1 named,"
	echo "long (*grid)$(repeat 20 '[5]'), struct s$((n + 1)) $(repeat 10000 '*')stars) { }"
	echo 'int main(void) { return 0; }'
} >types.c
gcc -g -w -fms-extensions -o types types.c
types='process("./types").function("types")'
accepted '\$named:t1 .*\$stars:\.\.\.\*{1000}$' -L "$types"
accepted '\{\.inner=\{\.\.\.\}\}\}' -p2 -e "probe $types { print(\$nested\$\$) }"
accepted '\.last=\?.*\.\.\.' -p2 -e "probe $types { print(\$wide\$\$) }"
accepted '\[%i, %i, .*\.\.\.\]' -p2 -e "probe $types { print(\$grid\$\$) }"
accepted tap_load -p3 -e "probe $types { print(\$anonymous->last) }"
accepted tap_print -p3 -e "probe $types { print(\$named) }"
accepted follow_pointers -p3 -e "probe $types { print(\$stars->last) }"
refused "has no member 'lost'" -p2 -e "probe $types { print(\$anonymous->lost) }"

{
	echo 'volatile int sink;'
	echo 'static inline __attribute__((always_inline)) void f301(void) { sink = 1; }'
	chain 300 1 'static inline __attribute__((always_inline)) void f<i>(void) { f<j>(); }\n'
	echo 'int main(void) { f1();' && repeat 1000 '{ int hidden = 1;\n'
	echo '{ char hidden = 2; sink = 2; inmost: sink = hidden; }' && repeat 1001 '}'
} >blocks.c
compile blocks
accepted 'label\("inmost"\) \$hidden:char$' -L 'process("./blocks").function("main").label("inmost")'
accepted 'f301@' -l 'process("./blocks").function("f301")'

{
	echo '#include <sys/sdt.h>'
	echo "int main(void) { __asm__(STAP_PROBE_ASM(test, sum, 8@\$1$(repeat 20000 +1))); }"
} >marker.c
compile marker
accepted '\(1LL \+ 1LL\)' -p3 -e 'probe process("./marker").mark("sum") { print($arg1) }'

# A damaged file, in which a pointer points at itself and a struct is its own anonymous member.
echo 'struct ring { struct { long in; }; }; void f(struct ring *p) { } int main(void) { }' >ring.c
gcc -g -S -dA ring.c
# refer_to TAG TAG: every entry of the first kind gets the last of the second as its type.
refer_to() {
	target=$(sed -n "s/.*DIE (\(0x[0-9a-f]*\)) DW_TAG_$2).*/\1/p" ring.s | tail -n 1)
	sed "/DIE .* DW_TAG_$1)/,/# DW_AT_type/s/.*# DW_AT_type/.long $target/" ring.s >damaged.s
	gcc -o "$1" damaged.s
}
refer_to pointer_type pointer_type
refused "1:59: error: this pointer's type leads back to itself" -p2 \
	-e 'probe process("./pointer_type").function("f") { print($p->out) }'
refer_to member structure_type
refused "has no member 'out'" -p2 -e 'probe process("./member").function("f") { print($p->out) }'
accepted '\{\.\.\.\}' -p2 -e 'probe process("./member").function("f") { print($p$$) }'

# What has a limit must fit the usual stack when it is just within it.
stack 8192
n=1990

aliases() {
	chain 1 "$1" "probe a<i>$tail = a<j>$tail { x++ }, { x-- }\n"
	echo "probe a$(($1 + 1))$tail = begin { x = 1 } probe a1$tail { print(x) }"
}
tail=$(repeat 63 .b)
aliases 99 >script
accepted tap_print -p3 script
aliases 100 >script
refused 'error: the alias .* leads back to itself, or through more than 100 others' -p2 script

{ chain 1 50 "function f<i>() { return f<j>()$(repeat $n +1) }\n" && echo 'function f51() { return 1 } probe begin { print(f1()) }'; } >script
accepted f51 -p3 script

# nested BEFORE MIDDLE AFTER [OPTION...]
nested() {
	before=$1 middle=$2 after=$3
	shift 3
	echo "$visit.return { print($(repeat $n "$before")$middle$(repeat $n "$after")) }" >script
	accepted tap_print -w -p3 "$@" script
	echo "$visit.return { print($(repeat 2001 "$before")$middle$(repeat 2001 "$after")) }" >script
	refused 'script:1:[0-9]+: error: the script nests too deeply: the limit is 2000' -p1 script
}
nested '' '$list' '->next'
nested '' '$list' '->far' --skip-badvars
nested '@defined(' '$list' ')'
echo "$visit.return { print($(repeat $n '@entry(')1$(repeat $n ')')) }" >script
refused '@entry .* cannot be nested' -p2 script

# The deepest tree that a script can make, over an ordinary location and over one of 900 steps.
echo "$visit.label(\"end\") { p = \$list; $(repeat $n 'p->bits += ')\$list->value }" >script
accepted tap_store -g -p3 script
sed -i "s/end:/__asm__(\".cfi_escape 0x0f, 0x86, 7, 0x76, 16$(repeat 900 ', 0x20')\"); &/" list.c
compile list
accepted tap_store -g -p3 script

groups() {
	echo "probe begin { print(\"a\" =~ \"$(repeat "$1" '(')a$(repeat "$1" ')')\") }" >script
}
groups 99
accepted tap_regex_match -p3 script
groups 100
refused 'groups nest too deeply' -p2 script

macros() {
	echo "@define m$1 %( 7 %)" && chain $(($1 - 1)) 1 '@define m<i> %( @m<j> %)\n'
	echo 'probe begin { print(@m1) }'
}
macros 200 >script
accepted 'print\(7\)' -p1 script
macros 201 >script
refused 'macros nest too deeply: the limit is 200' -p1 script
{ repeat 50000 '%( 1 == 1 %? ' && echo 'probe begin { print(7) }' && repeat 50000 '%)'; } >script
accepted 'print\(7\)' -p1 script
{ echo probe && repeat 1990 '{' && echo begin && repeat 1990 '}' && echo '{ print(7) }'; } >script
accepted 'print\(7\)' -p1 script
{ echo probe && repeat 50000 '{' && echo begin && repeat 50000 '}' && echo '{ print(7) }'; } >script
refused 'nests too deeply' -p1 script

# Headers that include each other in a chain. It is the C compiler that has a limit on those.
stack 256
mkdir headers
awk 'BEGIN { for (i = 1; i < 3000; i++) { file = "headers/" i ".h"; print "#include \"" i + 1 ".h\"" >file; close(file) } }'
echo "%{
#include \"$PWD/headers/1.h\"
%} probe begin { print(%{ 7 %}) }" >script
refused 'include nested depth' -g -p4 script
