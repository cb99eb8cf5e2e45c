#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
#
# Stacks on a board whose programs the workstation has never seen: in a process that was running,
# in a library that it opens later, and in a container. Each file is fetched once.
# on: arm
# skip-on: *-* one kernel proves the connection
# timeout: 900
# checks: cgroup_id cgroup_path container_id
set -eu
# shellcheck source=testsuite/lib.sh
. "$SRCDIR/testsuite/lib.sh"
# shellcheck source=testsuite/board.sh
. "$SRCDIR/testsuite/board.sh"
start_board board arm
tools=$(cross_prefix arm)
container=$(echo container | sha256sum | cut -c 1-64)

new_build_id() {
	echo "-Wl,--build-id=0x$(od -An -N20 -tx1 /dev/urandom | tr -d ' \n')"
}

# Its symbols and lines are only in a debug package on the board.
mkdir -p files/jail/lib/real files/jail/bin && cd files
build_dynamic arm /tmp/files daemon stack-daemon.c -O2 -g -Wl,-rpath,/tmp/files "$(new_build_id)"
"${tools}gcc" -O2 -fPIC -shared -DLIBRARY -o plugin.so "$SRCDIR/testsuite/programs/stack-daemon.c" "$(new_build_id)"
mkdir .debug
"${tools}objcopy" --only-keep-debug daemon .debug/daemon.debug
"${tools}objcopy" --strip-all --add-gnu-debuglink=.debug/daemon.debug daemon
ln -s files linked

# The container's C library is behind an absolute link, and the board has another of that name.
(cd jail/lib/real && build_dynamic arm /lib ../../bin/daemon stack-daemon.c -O2 -g "$(new_build_id)")
mv jail/lib/real/ld-* jail/lib
ln -s /lib/real/libc.so.6 jail/lib/libc.so.6
cp plugin.so jail/lib
cd ..
tar -c files | ssh root@board 'tar -x -C /tmp && mv /tmp/files/linked /tmp'
rm -r files
# shellcheck disable=SC2029 # The id is meant to be filled in here.
ssh root@board "set -e; cd /tmp; mkfifo host jailed
	mount -t cgroup2 none /sys/fs/cgroup; mkdir -p /sys/fs/cgroup/machine/docker-$container.scope/inner
	files/daemon <>host >host.log 2>&1 &
	sh -c 'echo \$\$ >jailed.pid; echo 0 >/sys/fs/cgroup/machine/docker-$container.scope/inner/cgroup.procs
		exec unshare -m chroot files/jail /bin/daemon' <>jailed >jailed.log 2>&1 &
	until [ -s host.log ] && [ -s jailed.log ]; do usleep 20000; done; cat host.log jailed.log" >started
expect_lines started ready ready
pid=$(ssh root@board cat /tmp/jailed.pid)

cat >stacks.stp <<'END'
global count
probe syscall.getpriority {
	if (who != 4242)
		next
	print_folded_stack(stack_id())
	println("")
	if (++count == $1)
		exit()
}
END
ask() {
	echo "for line in $*; do echo \${line#*:} >/tmp/\${line%:*}; done; sleep 1000"
}

for run in first second; do
	expect_status 0 "$TAP" -vv --remote root@board stacks.stp 3 -c "$(ask host: host:/tmp/files/plugin.so jailed:)"
	expect_match stdout '^daemon;_start;.*;main;serve;getpriority;'
	expect_match stdout '^daemon;_start;.*;main;serve;in_library;getpriority;'
	expect_no_match stdout 'truncated|unknown'
	expect_match stderr 'kernel memory: [0-9]+ KiB for the tables of [0-9]+ programs'
	mv stderr $run
done
expect_match first 'sent /tmp/files/daemon to'
expect_match first 'sent /tmp/files/.debug/daemon.debug to'
expect_no_match second 'sent .* to the workstation'

# A probe needs no second copy either, whatever the path.
# shellcheck disable=SC2016
expect_status 0 "$TAP" -v --remote root@board -c 'echo x | /tmp/files/daemon >/dev/null' \
	-e 'probe process("/tmp/linked/daemon").function("serve") { println(user_string($line)) }'
expect_lines stdout x
expect_no_match stderr 'fetched /tmp/'

# Debian files debug packages by build-id. A new file is fetched once, by however many paths.
"${tools}gcc" -g -fPIC -shared -DLIBRARY -o packaged.so "$SRCDIR/testsuite/programs/stack-daemon.c" "$(new_build_id)"
id=$("${tools}readelf" -n packaged.so | sed -n 's,.*Build ID: \(..\),\1/,p')
mkdir -p "package/lib/debug/.build-id/${id%/*}"
"${tools}objcopy" --only-keep-debug packaged.so "package/lib/debug/.build-id/$id.debug"
"${tools}strip" -o package/packaged.so packaged.so
tar -c -C package . | ssh root@board 'mount -t tmpfs none /usr && tar -x -C /usr && mv /usr/packaged.so /tmp/files'
rm -r package packaged.so
expect_status 0 "$TAP" -v --remote root@board -l \
	'process("/tmp/files/packaged.so").function("in_*"), process("/tmp/linked/packaged.so").function("in_*")'
expect_match stdout 'in_library@.*stack-daemon\.c:'
[ "$(grep -c 'fetched /tmp/.*packaged.so' stderr)" = 1 ] || { cat stderr && fail 'the library was not fetched just once'; }

# The example sees every process, with both halves of its stack.
ssh root@board 'yes "" 2>/dev/null | /tmp/files/daemon >/dev/null 2>&1 & echo $! >/tmp/busy.pid' </dev/null >/dev/null 2>&1
expect_status 0 "$TAP" --remote root@board -T 2 --example flame-graph.stp
ssh root@board 'kill $(cat /tmp/busy.pid)'
expect_match stdout '^daemon;_start;.*;main;.*_\[k\] [0-9]+$'

# Names are those of the container, whether its process is given by -x or by its id.
expect_status 0 "$TAP" --remote root@board -x "$pid" -e '
	global seen
	probe begin { system("echo >/tmp/host; echo /lib/plugin.so >/tmp/jailed") }
	probe process("/bin/daemon").function("serve").call { println(pp() =~ "^process..\\/bin\\/daemon") }
	probe process('"$pid"').library("plugin.so").function("in_library") { println("plugin") }
	probe process('"$pid"').library("libc.so.6").function("getpriority") {
		printdln(" ", cgroup_id(), cgroup_path(), container_id())
		exit()
	}'
group=/machine/docker-$container.scope/inner
expect_lines stdout 1 plugin "$(ssh root@board stat -c %i "/sys/fs/cgroup$group") $group $container"

# --cgroup leaves out the process on the host, which is asked first, but not the timer.
in_group='probe syscall.getpriority { if (who == 4242) { printdln(" ", pid(), container_id() != "") exit() } }
	probe timer.ms(10) { if (!ticks++) system("echo >/tmp/host; sleep 1; echo >/tmp/jailed") } global ticks'
expect_status 0 "$TAP" --remote root@board --cgroup=/sys/fs/cgroup/machine/ -e "$in_group"
expect_lines stdout "$pid 1"
expect_status 1 "$TAP" --remote root@board --cgroup=/machin -e "$in_group"
expect_match stderr 'no such control group'

ssh root@board dmesg >messages
expect_no_match messages 'WARNING: CPU|BUG:'
