// SPDX-License-Identifier: GPL-2.0-or-later
/* Calls on files that have changed, and a look-up that older headers do not declare. */
#pragma once

#include <linux/file.h>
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

/*
 * Exchanges a reference to a mapped file for one that a process may have as a descriptor; or an
 * ERR_PTR. What overlayfs maps is a file of the kernel's own.
 */
static inline struct file *tap_file_for_descriptor(struct file *file)
{
#ifdef FMODE_BACKING
	if (file->f_mode & FMODE_BACKING) {
		struct file *plain = dentry_open(&file->f_path, O_RDONLY | O_LARGEFILE | O_NOATIME,
						 file->f_cred);

		fput(file);
		return plain;
	}
#endif
	return file;
}
