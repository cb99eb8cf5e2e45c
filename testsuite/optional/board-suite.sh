#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
#
# `make installcheck REMOTE=...`, with a guest as the board.
# on: arm
# timeout: 3000
set -eu
# shellcheck source=testsuite/lib.sh
. "$SRCDIR/testsuite/lib.sh"
# shellcheck source=testsuite/board.sh
. "$SRCDIR/testsuite/board.sh"
start_board board "${KERNEL:?}"

make -s -C "$BUILDDIR" install DESTDIR="$PWD/staged" prefix=/usr >/dev/null
make -s -C "$BUILDDIR" installcheck REMOTE=ssh://root@board bindir="$PWD/staged/usr/bin"
