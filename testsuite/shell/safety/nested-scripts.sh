#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
#
# A handler that fires inside another script's does not wait long for a lock, since the lock's holder
# could be waiting for that other script. Here the holder keeps it for far longer than such a wait,
# but not for as long as an ordinary one.
# on: arm64
# shellcheck source=testsuite/staprun-lib.sh
. "$SRCDIR/testsuite/staprun-lib.sh"

compile outer -DSTP_NO_OVERLOAD -e '
probe syscall.umask { if (cpu() == 1) length += strlen(ctime(0)) }
global length'
compile inner -g -DSTP_NO_OVERLOAD -DMAXSKIPPED=1000000 -e '
global holder
probe syscall.sync { if (cpu() == 0) { holder = 1; mdelay(300); holder = !holder } }
probe kprobe.function("time64_to_tm") { holder *= 2 }'

guest_script --cpus=2 <<'END'
cat >load <<'LOAD'
taskset 1 sh -c 'sync; sync; sync; : >held' &
# These are built into the shell, so they need nothing of the other CPU.
until [ -e held ]; do umask 022; done
LOAD
# The emulator's two CPUs take turns, so a round may pass in which the handlers never meet.
for round in $(seq 20); do
	rm -f held
	expect_status 0 taskset 2 staprun inner.ko -c 'staprun outer.ko -c "sh load"'
	! has_line stderr skipped || break
done
expect_match stderr 'skipped [0-9]+ hits of .*time64_to_tm.*stayed locked too long'
END
