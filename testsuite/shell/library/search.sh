#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
#
# Which tapsets are found, that only those in use are read, and that the index follows edits.
set -eu
# shellcheck source=testsuite/lib.sh
. "$SRCDIR/testsuite/lib.sh"

translate() {
	wanted=$1
	shift
	expect_status "$wanted" "$TAP" --vm="$KERNEL" -p2 -vv -I mine -e "$@"
}

mkdir -p mine/x86_64 mine/arm mine/linux other
echo 'function where() { return "on x86" }' >mine/x86_64/a.stp
echo 'function where() { return "on arm" }' >mine/arm/a.stp
echo 'global level = 3, depth probe my.start = my.alias = begin { v = 1 }' >mine/linux/b.stp
echo 'private function hidden() { return 1 } function broken( {' >mine/unused.stp
echo '@define make(name) %( function @name() { return "made" } %)' >mine/make.stpm
echo '@define twice(x) %( %( arch == "x86_64" %? 2 * @x %) %)' >other/twice.stpm
echo 'function elsewhere() { return %{ 1 %} }' >other/c.stp

translate 0 'probe my.alias { println(where(), v, level, depth++) }'
expect_match stdout 'on x86'
expect_no_match stdout 'on arm'
expect_no_match stderr 'unused.stp|string.stp'
translate 1 'probe begin { hidden() }'
expect_no_match stderr 'unused.stp'
translate 1 'probe begin { broken() }'
expect_match stderr 'unused.stp:1:.*expected a name'

export SYSTEMTAP_TAPSET=other
translate 0 'probe begin { println(@twice(21), elsewhere()) }'
expect_match stdout '2 \* 21|42'
unset SYSTEMTAP_TAPSET

echo 'function moved() { return "on x86" }' >mine/x86_64/a.stp
echo '@make(generated)' >mine/generated.stp
translate 0 'probe begin { println(moved(), generated()) }'
expect_match stdout 'made'
translate 1 'probe begin { println(where()) }'

echo '@define one %( 1 %) probe begin {}' >mine/impure.stpm
translate 1 'probe begin { println(@one) }'
expect_match stderr "impure.stpm:1:21: error: expected only '@define'"

# Only tap's own library has subjects.
mkdir mine/net
echo 'function buried() { return 1 }' >mine/net/buried.stp
translate 1 'probe begin { println(buried()) }'

# A built-in is known by its name, also where it is declared in the first release's way.
rm mine/impure.stpm
cat >mine/built-ins.stp <<'END'
private function strlen:long(s:string) = builtin("builtins/string", pure)
private function invented:long() = builtin(pure)
function measure() { return strlen(execname()) }
function invent() { return invented() }
END
translate 0 'probe begin { println(measure()) }' -p4
translate 1 'probe begin { println(invent()) }' -p4
expect_match stderr "declares 'invented' as a built-in, but there is none"
