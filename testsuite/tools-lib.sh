# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
#
# For tests of the examples: each is built without debuginfo or warnings, and then all run in one
# guest, one after another, each under a workload of its own.
# shellcheck source=testsuite/lib.sh
. "$SRCDIR/testsuite/lib.sh"

: >run.sh
# shellcheck disable=SC2034 # For the tests' workloads.
quiet='>/dev/null 2>&1'

# in_guest_first COMMAND...: commands to run in the guest before the examples that follow.
in_guest_first() {
	printf '%s\n' "$@" >>run.sh
}

# example NAME WORKLOAD [WORD...]: its output will be in ./NAME. A word is a NAME=VALUE or an argument.
example() {
	name=$1 workload=$2 argument='' settings=''
	shift 2
	for word; do
		case $word in *=*) settings="$settings $word" ;; *) argument=$word ;; esac
	done
	expect_status 0 "$TAP" --vm="$KERNEL" ${RUNTIME:+--runtime="$RUNTIME"} --no-dwarf -W -p4 \
		-m "example_$(echo "$name" | tr - _)" --example "$name" ${argument:+"$argument"}
	echo "$workload; true" >"$name.sh"
	echo "staprun -o $name -c 'sh $name.sh' ./$(cat stdout)$settings || { echo '$name failed'; exit 1; }" >>run.sh
}

run_examples() {
	expect_status 0 in-guest "$KERNEL" 'sh -e run.sh'
	cat stderr
}

# expect_figure FILE REGEX COLUMN LEAST [MOST]: that column, added up over the lines that match.
expect_figure() {
	figure=$(grep -aE -e "$2" "$1" | awk -v column="$3" '{ sum += $column } END { printf "%.0f", sum }')
	[ "$figure" -ge "$4" ] && [ "$figure" -le "${5:-$figure}" ] && return
	tail -n 40 "$1"
	fail "$1: column $3 of /$2/ is $figure, and not from $4${5:+ to $5}"
}

# expect_count FILE REGEX N: so many lines match.
expect_count() {
	[ "$(grep -acE -e "$2" "$1")" = "$3" ] || { tail -n 40 "$1" && fail "$1 does not have /$2/ $3 times"; }
}

# kernel_is_at_least VERSION
kernel_is_at_least() {
	expect_status 0 "$TAP" --vm="$KERNEL" -p1 -e "probe begin { %( kernel_v >= \"$1\" %? newer %: older %) = 1 }"
	grep -q newer stdout
}
