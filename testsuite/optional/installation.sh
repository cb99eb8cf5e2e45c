#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
#
# From a git clone, the tarball and the Debian packages alike, the installed tap runs the README's
# example from another directory with the source gone. Started by root, it runs as an ordinary user.
# needs: git dpkg-buildpackage dh
# timeout: 3000
# shellcheck source=testsuite/lib.sh
. "$SRCDIR/testsuite/lib.sh"
set -e

git -C "$SRCDIR" rev-parse HEAD >/dev/null 2>&1 || skip "needs a git checkout"
top=$(mktemp -d)
trap 'rm -rf "$top"' EXIT
chmod 755 "$top"
cd "$top"

# What an older release left must go, and what the user added must stay.
data=from-clone/share/tap
mkdir -p $data/tapsets $data/staprun
echo '#error stale' >$data/staprun/words.c
echo 'function exit() { stale }' >$data/tapsets/session.stp
echo 'function mine() { return 1 }' >$data/tapsets/mine.stp

git clone -q "file://$SRCDIR" clone
(cd clone && autoreconf -i && ./configure --prefix="$top/from-clone" && make install && make dist)
[ -f $data/tapsets/mine.stp ] || fail "a tapset of the user's was removed"
tar -xf clone/tap-*.tar.gz
source=$(echo "$top"/tap-*/)
(mkdir objects && cd objects && "$source/configure" --prefix="$top/from-tarball" --enable-stap-link && make install)
(cd tap-*/ && dpkg-buildpackage -b -us -uc)
for package in tap_*.deb tap-runtime_*.deb; do dpkg-deb -x "$package" from-deb; done
dpkg-deb -x tap-stap_*.deb from-stap-deb
[ "$(dpkg-deb -f tap-stap_*.deb Conflicts)" = systemtap ] || fail 'the package of the link does not conflict with SystemTap'
[ "$(readlink from-stap-deb/usr/bin/stap)" = ../libexec/tap/tap ] || fail 'that package has no link'
[ ! -e from-clone/bin/stap ] || fail 'the link was not asked for'
from-tarball/bin/stap --version | grep -qE 'version [0-9]+\.[0-9]+' || fail 'the link does not work'
rm -rf clone objects tap-*/

# These are the names that SystemTap's packages own.
(cd from-deb && find . ! -type d) >files
expect_no_match files '^\./usr/(bin|share/man/man.)/stap|systemtap/'
for file in bin/tap-staprun man1/tap.1.gz man1/tap-prep.1.gz man8/tap-staprun.8.gz man7/tap-language.7.gz completions/tap \
	tap@.service syntax/stp.vim; do
	expect_match files "/$file\$"
done

mkdir -p home/cache/kernels/arm
(cd "$(tap-prep arm)" && tar -cf - --exclude=usr/lib/debug .) | tar -xf - -C home/cache/kernels/arm
set -- env -i HOME="$top/home" TAP_CACHE="$top/home/cache" PATH=/usr/bin:/bin
if [ "$(id -u)" = 0 ]; then
	chown -R nobody home
	set -- setpriv --reuid=nobody --regid=nogroup --clear-groups "$@"
fi
cd home
for prefix in from-clone from-tarball from-deb/usr; do
	expect_status 0 "$@" "$top/$prefix/bin/tap" --vm=arm -c 'modprobe vfat' \
		-e 'probe module("fat").function("*") { print("I am here\n"); exit(); }'
	expect_lines stdout 'I am here'
done
