#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
#
# The manual pages describe every option that --help shows.
# shellcheck source=testsuite/lib.sh
. "$SRCDIR/testsuite/lib.sh"

for program in tap tap-prep; do
	sed 's/\\f[BIR]//g; s/\\-/-/g' "$SRCDIR/docs/$program.1" >page
	$program --help | grep -oE -e '^ +(-[[:alpha:]],? )? *(--[a-z-]+)?' | grep -oE -e '-[[:alpha:]-]+' >options
	[ -s options ] || fail "$program --help shows no options"
	while read -r option; do expect_match page "(^|, |^\.BI? )$option([ =,]|\$)"; done <options
done
