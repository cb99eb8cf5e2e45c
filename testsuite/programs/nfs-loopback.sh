#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
#
# Runs in a guest: exports a tmpfs over NFSv4, mounts it, and works on one file. The kernel's
# export caches are filled by hand, as the daemons of nfs-utils would.
set -eu
for_ever=2147483647
insecure_with_fsid=9218
modprobe nfsd
modprobe nfsv4
ip link set lo up
mkdir -p /tmp/served /tmp/mounted /var/lib/nfs/v4recovery
mount -t tmpfs none /tmp/served
mount -t nfsd none /proc/fs/nfsd
printf 'twelve bytes' >/tmp/served/old
echo "nfsd 127.0.0.1 $for_ever all" >/proc/net/rpc/auth.unix.ip/channel
echo "all /tmp/served $for_ever $insecure_with_fsid 0 0 0" >/proc/net/rpc/nfsd.export/channel
printf 'all 1 \\x00000000 %s /tmp/served\n' $for_ever >/proc/net/rpc/nfsd.fh/channel
echo 10 >/proc/fs/nfsd/nfsv4gracetime
# The older versions would register with rpcbind. Few kernels still have the oldest.
{ echo -2 >/proc/fs/nfsd/versions; } 2>/dev/null || true
echo -3 >/proc/fs/nfsd/versions
echo 'tcp 2049' >/proc/fs/nfsd/portlist
echo 1 >/proc/fs/nfsd/threads
# A kernel that cannot track clients refuses this, and the first open waits out the grace time.
{ echo Y >/proc/fs/nfsd/v4_end_grace; } 2>/dev/null || true
mount -t nfs4 -o vers=4.1,addr=127.0.0.1,clientaddr=127.0.0.1 127.0.0.1:/ /tmp/mounted

cd /tmp/mounted
dd if=old of=/dev/null bs=5 skip=1 count=1 2>/dev/null
dd if=/dev/zero of=new bs=7 seek=1 count=1 conv=fsync 2>/dev/null
mkdir directory
mv new newer
rm newer
: >empty
cd /
umount /tmp/mounted
echo 0 >/proc/fs/nfsd/threads
