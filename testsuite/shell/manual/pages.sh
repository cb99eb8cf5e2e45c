#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
#
# An installation has manual pages that hold what docs/ holds, the files for Vim and the Ansible role.
# Every link between the pages of docs/ leads somewhere.
# needs: mandoc
# shellcheck source=testsuite/lib.sh
. "$SRCDIR/testsuite/lib.sh"

expect_status 0 make -C "$BUILDDIR" install-data DESTDIR="$PWD/root" prefix=/usr
for file in vim/vimfiles/syntax/stp.vim vim/vimfiles/ftdetect/stp.vim tap/packaging/ansible/site.yml; do
	[ -s "root/usr/share/$file" ] || fail "$file is not installed"
done

# page NAME SOURCE...: the page formats without errors, and has every heading of its sources.
page() {
	name=$1
	shift
	expect_status 0 mandoc -Tascii -Werror -Owidth=500 "root/usr/share/man/man7/tap-$name.7"
	sed 's/.\x08//g' stdout | tr -s ' ' >text
	# shellcheck disable=SC2016
	(cd "$SRCDIR/docs" && sed -n '/^```/,/^```/d; s/`//g; s/^##* //p' "$@") | tr -s ' ' >headings
	[ -s headings ] || fail "$name has no headings"
	while IFS= read -r heading; do grep -qF -e "$heading" text || fail "tap-$name lacks '$heading'"; done <headings
}
page tutorial tutorial.md one-liners.md
page language language.md
page probes probe-points.md system-calls.md user-space.md
page tapsets tapsets.md reference/context.md reference/tcp.md

cd "$SRCDIR" || exit
for document in README.md docs/*.md examples/README.md; do
	# shellcheck disable=SC2016
	sed '/^```/,/^```/d' "$document" | grep -oE '\]\([A-Za-z0-9_./#-]+\)' | tr -d '])(' | while IFS='#' read -r file anchor; do
		target=$(dirname "$document")/${file:-$(basename "$document")}
		[ -e "$target" ] || fail "$document links to $file"
		[ -z "$anchor" ] || sed -n 's/^##* //p' "$target" | tr 'A-Z ' 'a-z-' | tr -cd 'a-z0-9_\n-' | grep -qFx -e "$anchor" ||
			fail "$document links to $file#$anchor"
	done || exit
done
