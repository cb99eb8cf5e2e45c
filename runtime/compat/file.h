// SPDX-License-Identifier: GPL-2.0-or-later
/* An inode's times, which have become private, and a look-up that older headers do not declare. */
#pragma once

#include <linux/fs.h>
#include <linux/namei.h>

#ifndef TAP_HAS_INODE_TIMES
#define inode_get_mtime(inode) ((inode)->i_mtime)
#endif
#ifndef TAP_HAS_INODE_CTIME
#define inode_get_ctime(inode) ((inode)->i_ctime)
#endif

int vfs_path_lookup(struct dentry *root, struct vfsmount *mount, const char *name,
		    unsigned int flags, struct path *path);
