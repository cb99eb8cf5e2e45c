// SPDX-License-Identifier: GPL-2.0-or-later
/* Calls on files that have changed, and a look-up that older headers do not declare. */
#pragma once

#include <linux/fs.h>
#include <linux/namei.h>
#include <linux/shmem_fs.h>

#ifndef TAP_HAS_INODE_TIMES
#define inode_get_mtime(inode) ((inode)->i_mtime)
#endif
#ifndef TAP_HAS_INODE_CTIME
#define inode_get_ctime(inode) ((inode)->i_ctime)
#endif

int vfs_path_lookup(struct dentry *root, struct vfsmount *mount, const char *name,
		    unsigned int flags, struct path *path);

/* A mapping's flags have become a struct. */
#ifdef EMPTY_VMA_FLAGS
#define tap_memory_file(name, size) shmem_file_setup(name, size, EMPTY_VMA_FLAGS)
#else
#define tap_memory_file(name, size) shmem_file_setup(name, size, 0)
#endif
