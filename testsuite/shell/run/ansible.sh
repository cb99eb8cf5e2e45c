#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
#
# The Ansible role runs a script as the tap@ service on two boards with different kernels, and collects
# its output. The boards are guests on loopback in which systemd is process 1 of a PID namespace.
# needs: ansible-playbook jq
# timeout: 900
# shellcheck source=testsuite/lib.sh
. "$SRCDIR/testsuite/lib.sh"
# shellcheck source=testsuite/board.sh
. "$SRCDIR/testsuite/board.sh"

cat >watch.stp <<'END'
global greeting = "unset"
probe begin { println(greeting, " on ", %( arch == "arm" %? "arm" %: "x86_64" %)) }
probe syscall.chdir { if (isinstr(path, "marker")) println("  ", path) }
probe end { println("ended") }
END
for kernel in x86_64 arm; do
	mkdir -p "modules/for $kernel"
	(cd "modules/for $kernel" && tap --vm=$kernel -p4 -m watch --with-staprun ../../watch.stp) || fail 'cannot compile'
	start_systemd_board "board-$kernel" $kernel
done
for kernel in x86_64 arm; do await ssh "root@board-$kernel" true 2>/dev/null; done
printf 'board-x86_64\nboard-arm\n[all:vars]\nansible_user=root\nansible_ssh_transfer_method=piped\n' >inventory
# shellcheck disable=SC2016
greeting='a "b"  \n $HOME %i `c` '\'
jq -n --arg greeting "$greeting" '{tap_name: "watch", tap_globals: {greeting: $greeting}}' >settings.json

# play STATUS STATE [OPTION...]
play() {
	status=$1 state=$2
	shift 2
	expect_status "$status" env LC_ALL=C.UTF-8 ANSIBLE_HOME="$PWD/ansible" ansible-playbook -i inventory \
		"$SRCDIR/packaging/ansible/site.yml" -e @settings.json -e "tap_state=$state" "$@"
}

play 0 started
for kernel in x86_64 arm; do
	expect_match stdout "^board-$kernel +: ok=[0-9]+ +changed=1 "
	ssh "root@board-$kernel" 'systemctl -q is-enabled tap@watch && ! cd /marker 2>/dev/null' || fail 'it is not enabled'
done

# One board now has no module, and is left as it is. The other has nothing to change.
mv 'modules/for arm/watch.ko' .
play 2 started
expect_match stdout "^board-x86_64 +: ok=[0-9]+ +changed=0 .*failed=0"
expect_match stdout 'must have one watch.ko for the kernel whose build-id is [0-9a-f]{40}, but it has 0'

play 0 absent
for kernel in x86_64 arm; do
	expect_lines "results/board-$kernel/watch.out" "$greeting on $kernel" '  "/marker"' ended
	[ ! -s "results/board-$kernel/watch.log" ] || fail "$kernel says $(cat "results/board-$kernel/watch.log")"
	ssh "root@board-$kernel" '! grep watch /proc/modules && ! find /etc/tap /etc/systemd /var/l?*/tap -name "*watch*" | grep .' ||
		fail 'something is left'
done

# A module that cannot start fails the play, with staprun's reason.
play 2 started -l board-x86_64 -e '{"tap_globals": {"no_such": 1}}'
expect_match stdout 'ERROR: .*no_such'
