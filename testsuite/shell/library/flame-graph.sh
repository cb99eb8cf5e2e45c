#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
#
# The flame-graph example samples whole stacks, for flamegraph.pl or for --format=flamegraph, whose
# picture is well-formed whatever the names are.
# needs: xmllint
# tags: bpf
set -eu
# shellcheck source=testsuite/lib.sh
. "$SRCDIR/testsuite/lib.sh"

build_program "$ABI" prog user-workload.c -O2
expect_status 0 "$TAP" --vm="$KERNEL" ${RUNTIME:+--runtime="$RUNTIME"} --example flame-graph.stp -c './prog 15'
expect_match stdout '^prog;_start;.*;main;(sort_numbers|save|load);.* [0-9]+$'
mv stdout folded

cat >lines.stp <<'END'
probe oneshot {
	print("main;work;vfs_read_[k] 30\r\nmain;") print("work 10\n")
	println("main;a<b>&</title><script>\"x\"\001\377 ]]> 60\n\nnot a stack")
}
END
expect_status 0 "$TAP" --vm="$KERNEL" ${RUNTIME:+--runtime="$RUNTIME"} --format=flamegraph -o cpu.svg lines.stp
expect_match stderr "leaves out 1 line without a stack and a count, such as 'not a stack'"
xmllint --noout cpu.svg || fail 'the picture is not well-formed'
query() {
	xmllint --xpath "$1" cpu.svg
}
# box TITLE: its place, width and row. The graph is 1,180 wide, after a margin of 10.
box() {
	rect="//*[*[local-name() = 'title'][starts-with(., '$1')]]/*[local-name() = 'rect']"
	query "concat($rect/@x, ' ', $rect/@width, ' ', $rect/@y)"
}
{ box 'all (100 samples' && box 'a<b>&</title><script>"x"' && box 'work (40 samples, 40.00%)' &&
	box 'vfs_read (30' && query "count(//*[local-name() = 'script'])"; } >boxes
expect_lines boxes '10.00 1180.00 88' '10.00 708.00 56' '718.00 472.00 56' '718.00 354.00 40' 0

draw=/usr/share/perl5/Devel/NYTProf/flamegraph.pl
[ -f $draw ] || skip "needs the package libdevel-nytprof-perl"
perl $draw folded >flame.svg
expect_match flame.svg '<title>main \([0-9,]+ samples'
