#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
#
# Whatever takes the memory, a script that needs too much is refused with its figures, and the
# out-of-memory killer never runs. What is accepted takes no more than STP_MAXMEMORY allows.
# on: x86_64 arm
# shellcheck source=testsuite/staprun-lib.sh
. "$SRCDIR/testsuite/staprun-lib.sh"

# repeat COUNT TEXT: TEXT, with each % replaced by a number from 1 to COUNT.
repeat() {
	seq "$1" | sed "s/.*/$(printf %s "$2" | sed 's/%/\&/g')/"
}

compile strings -DMAXSTRINGLEN=1048576 -e "$(repeat 200 'global s% = "a"')
	probe oneshot { $(repeat 200 's% .= "b"; n += strlen(s%);') println(n) }"
compile saved -DMAXSTRINGLEN=65536 -e "
	probe syscall.getppid.return { $(repeat 8 'println(@entry(ctime(%)));') }"
compile arrays -DSTP_MAXMEMORY=4096 -e 'global a[200000] probe oneshot { a[1] = 1; println(a[1]) }'
compile slots -DSTP_MAXMEMORY=4096 -e '
	global n probe kernel.function("vfs_*link").return.maxactive(65536) { n++ }'
compile fitting -DSTP_MAXMEMORY=12288 --no-global-var-display -e '
	global n probe kernel.function("vfs_[rw]*").return, syscall.*.return { n++ }'
compile many -DSTP_MAXMEMORY=12288 --no-global-var-display -e '
	global n probe kernel.function("vfs_*").return.maxactive(1024) { n++ }'
# The module itself is too large: its file in one case, and its zeroed data in the other.
compile zeroed -g -e '%{ char lots[200 << 20]; %} probe oneshot { println(%{ lots[7] %}) }'
truncate -s 200M long.ko

# Newer kernels give each return probe memory for every CPU, online or not.
set -- --memory=160 --cpus="$(guest_cpus)"
[ "$ARCH" != x86_64 ] || set -- "$@" --cpus=32 --qemu='-append maxcpus=2'
guest_script "$@" <<'END'
refused() {
	expect_status 1 staprun "$1.ko" -c true
	expect_match stderr "not enough kernel memory: $2"
}
refused strings 'the script needs 2[0-9]{5} KiB for code and variables.*can spare is [0-9]+ KiB'
refused saved 'the script needs 26[0-9]{4} KiB for the system calls in progress'
refused arrays '.*STP_MAXMEMORY is 4096 KiB'
refused slots 'the script needs [0-9]+ KiB for calls that are waiting to return.*STP_MAXMEMORY is 4096 KiB'
refused zeroed 'loading zeroed.ko needs at least 20[0-9]{4} KiB'
refused long 'loading long.ko needs at least 204800 KiB'

kernel_memory='awk "/^(VmallocUsed|Percpu|SUnreclaim):/ { sum += \$2 } END { print sum }" /proc/meminfo'
# The first run leaves the kernel with caches of its own.
expect_status 0 staprun fitting.ko -c true
before=$(sh -c "$kernel_memory")
for script in fitting many; do
	if staprun $script.ko -c "$kernel_memory" >stdout 2>stderr; then
		taken=$(($(cat stdout) - before))
		echo "$script took $taken KiB"
		[ $taken -le 12288 ] || fail "a script that may take 12288 KiB took $taken"
	else
		expect_match stderr 'not enough kernel memory.*STP_MAXMEMORY is 12288'
	fi
done

dmesg >messages
expect_no_match messages 'oom-killer|allocation failure|vmalloc error'
expect_no_modules "at the end"
END

case $KERNEL in *-rpi) skip "the rest needs a guest whose memory can be set" ;; esac
expect_status 1 "$TAP" --vm="$KERNEL" --vm-memory=96 -g -e '%{ char lots[64 << 20] = { 1 }; %}
	probe oneshot { println(%{ lots[7] %}) }'
expect_match stderr 'not enough kernel memory: loading .* needs at least 65[0-9]{3} KiB'
