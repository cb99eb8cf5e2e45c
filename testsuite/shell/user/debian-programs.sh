#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
#
# Debian's own programs, in C and C++, give the same output with the entry and the return of every
# function of their libraries probed. -W makes an error of any function that is left out.
# on: arm
# skip-on: *-rpi without kernel-mode NEON, floating-point instructions are left out
# timeout: 900
set -eu
# shellcheck source=testsuite/lib.sh
. "$SRCDIR/testsuite/lib.sh"

# Looking for its start-up file, an older sqlite3 opens a library that tap does not know of.
cat >work.sh <<'END'
sqlite3 -init /dev/null :memory: "create table t(n, text);
	with recursive c(n) as (select 1 union all select n + 1 from c where n < 50)
		insert into t select n * 1.5, printf('%e', n / 7.0) from c;
	select sum(n), max(text), count(*), date(0, 'unixepoch') from t; select nothing" 2>&1
seq 3000 | lzip | lzip -d | md5sum
echo damaged | lzip -d 2>&1
echo "status $?"
END
# In some releases, sqlite3 has its library built in.
cat >script.stp <<'END'
global calls, returns
probe process("/usr/bin/sqlite3").library("lib[cm].so*").function("*"),
      process("/usr/bin/sqlite3").library("libsqlite3*").function("*") ?,
      process("lzip").library("lib[sg]*").function("*") { calls++ }
probe process("/usr/bin/sqlite3").library("lib[cm].so*").function("*").return,
      process("/usr/bin/sqlite3").library("libsqlite3*").function("*").return ?,
      process("lzip").library("lib[sg]*").function("*").return { returns++ }
probe end { printdln(" ", calls, returns) }
END
set -- "$TAP" --vm="$KERNEL" --vm-package=sqlite3 --vm-package=lzip
expect_status 0 "$@" -e 'probe begin { print("") }' -c 'sh work.sh >unprobed'
expect_match unprobed '^1912\.5\|8\.571429e-01\|50\|1970-01-01$'
expect_match unprobed "^$(seq 3000 | md5sum)\$"
expect_status 0 "$@" -W -DSTP_NO_OVERLOAD script.stp -c 'sh work.sh >probed'
diff unprobed probed || fail 'the output has changed'
expect_no_match stderr skipped

# Only exit() and its like never return.
read -r calls returns <stdout
echo "$calls calls, $returns returns"
[ "$calls" -gt 2000 ] || fail 'too few calls were seen'
[ "$returns" -le "$calls" ] || fail 'there were more returns than calls'
[ "$returns" -gt $((calls - 40)) ] || fail 'returns were missed'
