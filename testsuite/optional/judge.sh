#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
#
# The long run of the judge: every compiler, at every level, for every ABI that it has. JUDGE_SEED
# and JUDGE_FUNCTIONS choose the programs.
# timeout: 7200
set -eu

for abi in x86_64 i386 arm thumb arm64; do
	for compiler in gcc clang g++ clang++ rustc go; do
		for level in O0 O2 lto; do
			case $abi:$compiler:$level in
			thumb:go:* | *:go:lto) ;;
			*) set -- "$@" "$abi:$compiler:$level" ;;
			esac
		done
	done
done
exec "$SRCDIR/testsuite/judge/run" "${JUDGE_FUNCTIONS:-20}" "${JUDGE_SEED:-0}" "$@"
