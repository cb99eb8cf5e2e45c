#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# The command line: ways of giving a script, what each pass prints, and refusals by name.
# shellcheck source=testsuite/lib.sh
# shellcheck disable=SC2016 # The dollars belong to the scripts.
. "$SRCDIR/testsuite/lib.sh"

hello='probe begin { println("hello") }'

refused() {
	message=$1
	shift
	expect_status 1 tap "$@"
	expect_match stderr "$message"
}

expect_status 0 tap --help
expect_match stdout '^  --vm=KERNEL '
expect_status 0 tap -V
expect_match stdout '^tap [0-9]'

refused 'no script'
refused "did you mean '--doctor'" --docter
refused 'unknown option -Z' -Z
refused '--dyninst is not supported' --dyninst -e "$hello"
refused '--runtime=dyninst is not supported' --runtime=dyninst -e "$hello"
refused '-F without -o needs a module' --bpf -F -e "$hello"
refused '--use-server is not supported' --use-server=host -e "$hello"
refused 'from 1 to 5' -p6 -e "$hello"
refused '-x takes a positive whole number' -x self -e "$hello"
refused 'give only one' -c true -x 1 -e "$hello"
refused '--cgroup takes a path' --cgroup=a/../b -e "$hello"
refused 'needs -g' --suppress-time-limits -e "$hello"
refused '-G takes NAME=VALUE' -G 'a b' -e "$hello"
refused "did you mean 'limit_ms'" --vm="$KERNEL" -p2 -G limit_m=1 -e 'global limit_ms = 1 probe begin { println(limit_ms) }'
refused 'missing.stp' --vm="$KERNEL" -p1 missing.stp

printf 'probe begin { println($1, @2) }' >'a script.stp'
expect_status 0 tap --vm="$KERNEL" -p1 - 42 word <'a script.stp'
expect_match stdout 'println\(42, "word"\)'
expect_status 0 tap 'a script.stp' --vm="$KERNEL" -p2 -- -7 word spare
expect_match stdout '^# probes'
expect_match stderr "does not use its argument 'spare'"
expect_status 0 tap --vm="$KERNEL" -w -p3 'a script.stp' 1 word spare
expect_match stdout '#line'
expect_no_match stderr .

printf '#!%s -g -p1 --vm=%s\nprobe begin { println(%%{ 1 %%}) }\n' "$TAP" "$KERNEL" >runnable
chmod +x runnable
expect_status 0 ./runnable

expect_status 0 tap --vm="$KERNEL" --vp 0101 -p4 -m named -e "$hello"
expect_lines stdout named.ko
expect_match stderr '^Pass 2: .* in [0-9]+ ms'
expect_no_match stderr '^Pass [13]'
[ -s named.ko ] || fail 'no module was left'
expect_status 0 env TMPDIR="$PWD" tap --vm="$KERNEL" -k -p4 -e "$hello"
[ -s "$(cat stdout)" ] || fail 'the printed module does not exist'
grep -q hello tap-*/*.c || fail '-k kept no C'

mkdir tapsets
echo 'function mine:long() { return 1 } probe my.event = begin { value = "x" }' >tapsets/mine.stp
expect_status 0 tap --vm="$KERNEL" -I tapsets -L 'my.*'
expect_lines stdout 'my.event value:string'
expect_status 0 env SYSTEMTAP_TAPSET=tapsets tap --vm="$KERNEL" --dump-functions
expect_match stdout '^mine:long'
expect_status 0 tap --vm="$KERNEL" --dump-probe-aliases
expect_match stdout '^vfs.read = kernel.function\("vfs_read"\)'
expect_status 0 tap --dump-probe-types
expect_match stdout '^module\(string\).function\(string\).return$'
refused 'no probe point starts with' --vm="$KERNEL" -l nosuch

expect_status 1 tap --vm="$KERNEL" --color -p2 -e 'probe nosuch { }'
expect_match stderr "$(printf '\033')"
expect_status 0 tap --vm="$KERNEL" --skip-badvars -T 1 -e 'probe begin { println($missing) }'
expect_lines stdout 0
