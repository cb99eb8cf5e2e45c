# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
#
# What the tests of every alias share.
# shellcheck source=testsuite/lib.sh
. "$SRCDIR/testsuite/lib.sh"
tools=$SRCDIR/testsuite/aliases

translate() {
	expect_status 0 "$TAP" --vm="$KERNEL" "$@"
}

# Leaves the tapsets' pages in reference/, the tapsets with their macros expanded in parsed/, and
# the names that each assigns in ./assigned.
read_tapsets() {
	"$SRCDIR/scripts/generate-reference" reference || fail 'a public name has no doc comment'
	mkdir parsed
	for tapset in "$SRCDIR"/tapsets/*/*.stp; do
		grep -q '^probe [a-z_][A-Za-z0-9_.]* +\{0,1\}=' "$tapset" || continue
		page=$(basename "$tapset" .stp)
		# Read as a script, it may declare no built-ins.
		sed 's/= builtin(.*/{}/' "$tapset" >"$page.stp"
		translate -p1 "$page.stp"
		mv stdout "parsed/$page"
		sed -n '/^probe /,/^}/p' "parsed/$page" | grep -oE ' [a-z][a-z_0-9]* =' | sort -u |
			sed "s/^/$page/" >>assigned
	done
}

# check_variables LEVEL [OPTION]: documented.awk explains the levels.
check_variables() {
	level=$1
	shift
	awk -v level="$level" -v assigned=assigned -f "$tools/documented.awk" reference/*.md \
		>aliases.stp || fail 'the reference does not say which alias has which variable'
	translate -W -p3 "$@" aliases.stp
	awk -v level="$level" -f "$tools/positions.awk" stdout ||
		fail 'these aliases read an argument by its position, where that is wrong'
}
