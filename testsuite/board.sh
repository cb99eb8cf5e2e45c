# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
#
# Guests that stand in for boards: dropbear and busybox, reached through a port on loopback.
# The `ssh` on PATH becomes one that reads ./ssh_config and nothing of the user's.

need_program ssh
need_program ssh-keygen
ssh-keygen -q -t ed25519 -N '' -f key
mkdir bin
printf '#!/bin/sh\nexec "%s" -F "%s" "$@"\n' "$(command -v ssh)" "$PWD/ssh_config" >bin/ssh
chmod +x bin/ssh
PATH=$PWD/bin:$PATH
cat >ssh_config <<EOF
IdentityFile "$PWD/key"
IdentitiesOnly yes
IdentityAgent none
BatchMode yes
UserKnownHostsFile "$PWD/known_hosts"
GlobalKnownHostsFile /dev/null
StrictHostKeyChecking yes
EOF
boards=
trap 'kill $boards 2>/dev/null || :' EXIT

cat >board-init <<'EOF'
set -e
name=$1 packages=$2
for root in $packages; do
	for library in "$root"/lib/ld-* "$root"/lib/*/*.so* "$root"/usr/lib/*/*.so*; do
		[ ! -e "$library" ] || ln -sf "$library" /lib/
	done
	[ ! -d "$root/lib64" ] || ln -sfn /lib /lib64
	[ ! -e "$root/usr/sbin/dropbear" ] || cp "$root/usr/sbin/dropbear" "$root/usr/bin/dropbearkey" /sbin
	[ -e "$root/usr/bin/sudo" ] || continue
	cp "$root/usr/bin/sudo" /usr/bin && chmod 4755 /usr/bin/sudo
	mkdir -p /etc/pam.d /usr/libexec
	cp -r "$root/usr/libexec/sudo" /usr/libexec
	printf '%s required %s\n' auth "$root"/lib/*/security/pam_permit.so \
		account "$root"/lib/*/security/pam_permit.so \
		session "$root"/lib/*/security/pam_permit.so >/etc/pam.d/sudo
	echo 'admin ALL=(ALL) NOPASSWD: ALL' >/etc/sudoers
done
# The libraries may be under it.
chmod 755 /root
mkdir -p /home/root/.ssh
sed -i 's,:/root:,:/home/root:,' /etc/passwd
cp key.pub /home/root/.ssh/authorized_keys
id=1000
for user in admin visitor; do
	id=$((id + 1))
	echo "$user:x:$id:$id::/home/$user:/bin/sh" >>/etc/passwd
	cp -r /home/root "/home/$user" && chown -R $id "/home/$user"
done
modprobe virtio_net
ip address add 10.0.2.15/24 dev eth0
ip link set eth0 up
dropbearkey -t ed25519 -f /etc/host-key 2>/dev/null | grep -o 'ssh-ed25519 [^ ]*' >"$name.key"
dropbear -s -E -r /etc/host-key 2>/tmp/dropbear.log
# Only /tmp can take staprun.
mount -t tmpfs -o noexec tmpfs /run
mount -o remount,ro / || { mount -o bind /home /home && mount -o remount,bind,ro /home; }
echo ready
exec sleep 100000
EOF

# systemd gets only what a service with the default dependencies needs, so it starts at once.
cat >systemd-init <<'EOF'
set -e
mkdir -p /root/.ssh /etc/systemd/system /var/log
cp key.pub /root/.ssh/authorized_keys
modprobe virtio_net
ip address add 10.0.2.15/24 dev eth0
ip link set eth0 up
dropbearkey -t ed25519 -f /etc/host-key 2>/dev/null | grep -o 'ssh-ed25519 [^ ]*' >"$1.key"
cd /etc/systemd/system
for target in sysinit basic shutdown multi-user; do printf '[Unit]\nDefaultDependencies=no\n' >$target.target; done
echo Wants=ssh.service >>multi-user.target
printf '[Service]\nStandardOutput=null\nExecStart=/usr/sbin/dropbear -F -s -E -r /etc/host-key\n' >ssh.service
for directory in /lib/systemd/system /lib/systemd/system-generators; do mount -t tmpfs tmpfs $directory; done
mount -t cgroup2 none /sys/fs/cgroup
echo ready
container=other exec unshare -mpf --mount-proc /lib/systemd/systemd --unit=multi-user.target --log-target=null
EOF

boot_plain() {
	exec in-guest --cpus=1 --share="$(dirname "${roots##* }")" --qemu="$1" "$kernel" "sh board-init $name '$roots'"
}

# Only tap puts packages at their usual paths, so it holds the guest, with a script that does nothing.
boot_with_systemd() {
	exec "$TAP" --vm="$kernel" --vm-cpus=1 --vm-package=systemd --vm-package=dropbear-bin --vm-qemu="$1" \
		-e 'probe begin { print("") }' -c "sh systemd-init $name"
}

# start_board NAME KERNEL [PACKAGE...]: boots a board that ssh knows as NAME.
start_board() {
	name=$1 kernel=$2 roots=
	shift 2
	for package in dropbear-bin "$@"; do
		roots="$roots $(tap-prep --package="$package" "$kernel")" || fail "cannot fetch $package"
	done
	connect_board boot_plain
}

# start_systemd_board NAME KERNEL: likewise, but its ssh server answers only a little later.
start_systemd_board() {
	name=$1 kernel=$2
	connect_board boot_with_systemd
}

connect_board() {
	case $kernel in arm*) device=virtio-net-device ;; *) device=virtio-net-pci,romfile= ;; esac
	# QEMU refuses a port that is taken; another is then tried.
	for _ in 1 2 3 4 5; do
		port=$((10000 + $(od -An -N2 -tu2 /dev/urandom) % 20000))
		: >"$name.log"
		"$1" "-netdev user,id=net,restrict=on,hostfwd=tcp:127.0.0.1:$port-:22 -device $device,netdev=net" \
			>"$name.log" 2>&1 &
		boards="$boards $!"
		until grep -qx ready "$name.log" || ! kill -0 $! 2>/dev/null; do sleep 0.2; done
		grep -q 'host forwarding' "$name.log" || break
	done
	expect_match "$name.log" '^ready$'
	echo "$name $(cat "$name.key")" >>known_hosts
	printf 'Host %s\nHostName 127.0.0.1\nPort %s\nHostKeyAlias %s\n' "$name" "$port" "$name" >>ssh_config
}
