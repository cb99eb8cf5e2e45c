// SPDX-License-Identifier: GPL-2.0-or-later
/* The start of the kernel's struct mount, which no header declares. Unchanged from 3.13 to 6.12. */
#pragma once

#include <linux/mount.h>

struct tap_mount {
	struct hlist_node hash;
	struct tap_mount *parent;
	struct dentry *mountpoint;
	struct vfsmount mnt;
};

#define TAP_MOUNT_LAYOUT_IS_KNOWN (!IS_ENABLED(CONFIG_RANDSTRUCT))
