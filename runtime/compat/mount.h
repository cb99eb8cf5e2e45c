// SPDX-License-Identifier: GPL-2.0-or-later
/* The start of the kernel's struct mount, which no header declares. Unchanged from 3.13 to 7.2. */
#pragma once

#include <linux/fs.h>
#include <linux/mount.h>

struct tap_mount {
	struct hlist_node hash;
	struct tap_mount *parent;
	struct dentry *mountpoint;
	struct vfsmount mnt;
};

#define TAP_MOUNT_LAYOUT_IS_KNOWN \
	(!IS_ENABLED(CONFIG_RANDSTRUCT) && !IS_ENABLED(CONFIG_GCC_PLUGIN_RANDSTRUCT))

/* A superblock's s_mounts was a list head, and is now a pointer to the first mount. */
#define TAP_MOUNTS_ARE_LINKED_BY_START \
	(sizeof_field(struct super_block, s_mounts) == sizeof(void *))

#ifdef TAP_HAS_DENTRY_UNION
#define TAP_DENTRY_ALIAS d_u.d_alias
#else
#define TAP_DENTRY_ALIAS d_alias
#endif
