#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
#
# A layer includes only those below it, and each kind of knowledge is kept to one place.
set -eu
# shellcheck source=testsuite/lib.sh
. "$SRCDIR/testsuite/lib.sh"
faults=$PWD/faults
cd "$SRCDIR"

# check_layers TREE ORDER: ORDER lists TREE's folders from the bottom up, with ; between levels.
# The files directly in TREE are above them all.
check_layers() {
	grep -rE --include='*.[chly]' '^#include "' "$1" | awk -F : -v tree="$1" -v order="$2" '
		BEGIN {
			for (level = split(order, levels, ";"); level > 0; level--)
				for (i = split(levels[level], names, " "); i > 0; i--)
					height[names[i]] = level
			height["top"] = 100
		}
		function layer(path, parts) {
			sub("^" tree "/", "", path)
			return split(path, parts, "/") > 1 ? parts[1] : "top"
		}
		{ split($2, quoted, "\""); from = layer($1); to = layer(quoted[2]) }
		!(from in height) { print $0 ": " from " is in no layer" }
		quoted[2] ~ /\// && to in height && to != from && height[to] >= height[from] {
			print $0 ": " to " is not below " from
		}' >>"$faults"
}

check_layers translator 'diag; ast cache; target; kbuild; debuginfo parse regex; provider library analyse tables; elaborate backend run; driver'
check_layers runtime 'include; compat data; arch; core; services; decode probes; builtins embedded'
check_layers staprun 'base; stream; process; output source'

# forbid ADVICE REGEX EXCEPTIONS PATH...: no line matches, but those that match EXCEPTIONS too.
forbid() {
	advice=$1 regex=$2 exceptions=$3
	shift 3
	grep -rE --include='*.[chly]' --include='*.stp*' "$regex" "$@" | grep -Ev "$exceptions" |
		sed "s,\$,: $advice," >>"$faults"
}

all='common translator runtime staprun'
# shellcheck disable=SC2086
{
	forbid 'belongs in debuginfo' '^#include <(elfutils/|bpf/|capstone/|libelf|gelf|dwarf)' '^translator/debuginfo/' $all
	forbid 'belongs in compat' '^#.*LINUX_VERSION_CODE' '^runtime/compat/' $all
	forbid 'belongs in arch' '\b(CONFIG_(X86|ARM|PPC|S390|RISCV|MIPS)|EM_[A-Z0-9]+\b|PPC64_|arch *[=!]= *")' \
		'^(runtime/(arch|compat)|translator/target/arch)/' $all tapsets
}
forbid 'common knows nothing else' '^#include "' '"common/' common
forbid 'the runtime is built alone' '^#include "(common|translator|staprun)/' '^$' runtime
forbid 'staprun is built without the translator' '^#include "' '"(common|staprun|tap)/' staprun

# The seam: a program knows no back end, and a back end knows only the program.
forbid 'only a back end knows records' '^#include "tap/' \
	'^translator/backend/|"tap/(terms.h|syscall/|format.h|regex.h|user_tables.h|line_table.h|aarch32.h|mips_branch.h)' translator
forbid 'only a back end knows units' '"(builtins|probes|services|decode)/' '^translator/backend/' translator tapsets
forbid 'only the interface is open' '^#include "backend/' '^translator/backend/|"backend/backend.h"' translator
forbid 'a back end sees only the program' '^#include "(provider|library|parse)/' '^$' translator/backend
# Those that are inlined into a script's C must be in a header that it sees.
forbid 'belongs in builtins' '^[a-z].*tap_fn_.*[^;]$' '^runtime/(builtins/|core/builtins.c|include/tap/quick.h)' runtime

cat "$faults"
[ ! -s "$faults" ] || fail "the layers are crossed"
