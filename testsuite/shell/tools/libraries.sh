#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
#
# The examples that probe the C library, OpenSSL and bash, as Debian packages them.
# on: x86_64 arm/arm arm64
# skip-on: *-5.10 its C library is older than the one that the program is linked with
# timeout: 600
# shellcheck source=testsuite/tools-lib.sh
. "$SRCDIR/testsuite/tools-lib.sh"

"$(cross_prefix "$ABI")gcc" -g -O1 -o prog "$SRCDIR/testsuite/programs/tool-library.c" || fail 'cannot build the program'

# run NAME COMMAND [OPTION...]
run() {
	name=$1 command=$2
	shift 2
	expect_status 0 "$TAP" --vm="$KERNEL" --vm-package=bash --vm-package=openssl --no-dwarf -W \
		-o "$name" -c "$command" --example "$name" "$@"
}

run user-leaks ./prog
expect_match user-leaks '^ +50000 +1 prog;.*;main;leak_grown$'
expect_match user-leaks '^ +12340 +10 prog;.*;main;leak_small$'
expect_no_match user-leaks 'leak_nothing|^ +300 '

run threads ./prog
expect_count threads ' prog +starts a thread in helper$' 2

run host-lookups ./prog
expect_count host-lookups ' us found +localhost$' 1
expect_count host-lookups ' us failed +no.such.invalid$' 1

printf 'echo one >/dev/null\n: two "words"\n' >typed
run shell-commands 'bash --norc -i <typed 2>/dev/null'
sed 's/^ *[0-9]* user 0 *//' shell-commands | diff typed - || fail 'other commands were typed'

# The peer says nothing for half a second, and then hangs up.
cat >handshake.sh <<'END'
echo 'head -c 1 >/dev/null; sleep 0.5' >/tmp/peer
nc -l -p 4433 -e sh /tmp/peer &
until netstat -ltn | grep -q 4433; do sleep 0.05; done
! openssl s_client -groups X25519 -no-CAfile -no-CApath -no-CAstore -connect 127.0.0.1:4433 </dev/null >/dev/null 2>&1
END
root=$(tap-prep --package=bash --package=openssl "$KERNEL") || fail 'cannot fetch the packages'
library=$(cd "$root" && echo usr/lib/*/libssl.so.3)
run tls-calls 'sh handshake.sh' "/$library"
expect_figure tls-calls '^SSL_write: ' 2 1 1
expect_figure tls-calls '^SSL_write: ' 4 500000
