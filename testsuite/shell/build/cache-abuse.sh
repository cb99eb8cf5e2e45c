#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
#
# Crowds, kills, damage and odd paths never yield a wrong module. Builds are reproducible, so
# every module here must equal the one from an undisturbed cache.
# shellcheck source=testsuite/lib.sh
. "$SRCDIR/testsuite/lib.sh"
# shellcheck source=testsuite/trees
. "$SRCDIR/testsuite/trees"

tree=$(tree_of arm)
# compile DIRECTORY [OPTION...]
# shellcheck disable=SC2016
compile() (
	mkdir -p "$1" && cd "$1" && shift &&
		exec tap -p4 -m same -r "$tree" -e 'probe begin { println("*/ \" %s \\ $(x)") }' "$@" >out 2>log
)

expect_same() {
	cmp reference/same.ko "$1/same.ko" || { cat "$1/log" && fail "$1 has the wrong module"; }
}

compile reference || fail "cannot build at all: $(cat reference/log)"

# shellcheck disable=SC2016
odd=$PWD/$(printf '%s\n%s' 'a b"c'\''d$(touch planted)%e\f#' 'g*;h')
mkdir "$odd"
export TAP_CACHE="$odd/cache" TMPDIR="$odd"

# This run holds the lock of the runtime's core when it dies.
mkdir killed
(cd killed && exec tap -v -p4 -r "$tree" -e 'probe begin { println("hi") }' >out 2>log) &
await grep -qs 'compiling core' killed/log
kill -KILL $!
wait

for run in $(seq 20); do compile "crowd$run" -v & done
wait
for run in $(seq 20); do expect_same "crowd$run"; done
[ "$(cat crowd*/log | grep -c 'compiling core')" -le 1 ] || fail "the crowd did not share its work"

for entry in "$TAP_CACHE"/modules/*; do printf x | dd of="$entry" bs=1 seek=900 conv=notrunc 2>/dev/null; done
truncate -s -1 "$TAP_CACHE"/objects/* "$TAP_CACHE"/modules/*
compile damaged
expect_same damaged

# A limit on the size of files stands in for a full disk.
rm "$TAP_CACHE"/modules/*
! (trap '' XFSZ && ulimit -f 8 && compile full) || fail "a module was built without room for it"
expect_match full/log 'File too large'
[ ! -e full/same.ko ] || fail "a partial module was left"
compile after-full
expect_same after-full

[ -z "$(find . -name planted)" ] || fail "a path was run as a command"
