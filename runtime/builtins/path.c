// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Names and paths of dentries, inodes and files. The kernel's d_path() takes locks and trusts its
 * pointers, so the walk is done here, through guards and for a bounded number of steps.
 */
// needs: data/string
#include <linux/dcache.h>
#include <linux/fs.h>
#include <linux/fs_struct.h>
#include <linux/magic.h>
#include <linux/ns_common.h>
#include <linux/proc_ns.h>
#include <linux/sched.h>

#include "builtins/dentry_name.h"
#include "compat/mount.h"
#include "tap/string.h"

/* Of the file system that pidfds have from Linux 6.9. */
#define TAP_PIDFD_MAGIC 0x50494446

/* A path is built from its end, in the scratch space. */
struct tap_walk {
	struct tap_context *c;
	struct path at, root;
	char *start;
};

static struct tap_mount *tap_mount_of(struct tap_context *c, const struct vfsmount *mnt)
{
	if (!TAP_MOUNT_LAYOUT_IS_KNOWN)
		tap_fail(c, "mounts cannot be followed in a kernel with randomized structures");
	return container_of(mnt, struct tap_mount, mnt);
}

static bool tap_leave_mount(struct tap_walk *walk)
{
	struct tap_mount *mount = tap_mount_of(walk->c, walk->at.mnt);
	struct tap_mount *parent = TAP_FETCH(walk->c, mount->parent);

	walk->at = (struct path){ .mnt = &parent->mnt,
				  .dentry = TAP_FETCH(walk->c, mount->mountpoint) };
	return parent != mount;
}

static bool tap_leave_dentry(struct tap_walk *walk)
{
	struct tap_context *c = walk->c;
	struct dentry *parent = TAP_FETCH(c, walk->at.dentry->d_parent);
	size_t room = walk->start - c->scratch, length;

	if (parent == walk->at.dentry)
		return false;
	length = room ? tap_copy_dentry_name(c, c->scratch, room, walk->at.dentry) : 0;
	if (length >= room) {
		tap_fail(c, "the path is longer than %d bytes", TAP_SCRATCH_SIZE);
		return false;
	}
	walk->start = memmove(walk->start - length, c->scratch, length);
	*--walk->start = '/';
	walk->at.dentry = parent;
	return true;
}

/* Without a mount, the walk ends at the root of the dentry's file system. */
static const char *tap_walk_up(struct tap_context *c, struct path from, struct path root)
{
	enum {
		MOST_STEPS = 1024
	};
	struct tap_walk walk = { c, from, root, c->scratch + TAP_SCRATCH_SIZE - 1 };

	*walk.start = '\0';
	for (int steps = 0; !c->error && !path_equal(&walk.at, &walk.root); steps++) {
		bool is_mount_root =
			walk.at.mnt && walk.at.dentry == TAP_FETCH(c, walk.at.mnt->mnt_root);

		if (steps == MOST_STEPS)
			tap_fail(c, "the path has more than %d components", MOST_STEPS);
		else if (!(is_mount_root ? tap_leave_mount(&walk) : tap_leave_dentry(&walk)))
			break;
	}
	return *walk.start ? walk.start : "/";
}

const char *tap_fn_d_name(struct tap_context *c, char *out, int64_t address)
{
	if (tap_copy_dentry_name(c, out, tap_string_size, tap_pointer(address)) >= tap_string_size)
		tap_note_truncation(c);
	return out;
}

const char *tap_fn_reverse_path_walk(struct tap_context *c, char *out, int64_t dentry)
{
	struct path from = { .dentry = tap_pointer(dentry) },
		    nowhere = { .dentry = ERR_PTR(-ENOENT) };

	return tap_string_copy(c, out, tap_walk_up(c, from, nowhere) + 1);
}

static const char *tap_namespace_kind(struct tap_context *c, struct inode *inode)
{
	struct ns_common *space = TAP_FETCH(c, inode->i_private);
	const struct proc_ns_operations *operations = TAP_FETCH(c, space->ops);

	return tap_fetch_string(c, c->scratch, TAP_FETCH(c, operations->name), NAME_MAX);
}

/* Pipes, sockets and the like, as /proc/PID/fd shows them. NULL for a file with a real path. */
static const char *tap_unnamed_file(struct tap_context *c, char *out, struct dentry *dentry)
{
	const struct dentry_operations *operations = TAP_FETCH(c, dentry->d_op);
	struct super_block *super = TAP_FETCH(c, dentry->d_sb);
	struct inode *inode = TAP_FETCH(c, dentry->d_inode);
	unsigned long magic = TAP_FETCH(c, super->s_magic);

	if (!operations || !TAP_FETCH(c, operations->d_dname) ||
	    TAP_FETCH(c, dentry->d_parent) != dentry)
		return NULL;
	if (magic == TAP_PIDFD_MAGIC)
		return tap_string_copy(c, out, "anon_inode:[pidfd]");
	if (magic == NSFS_MAGIC)
		snprintf(out, tap_string_size, "%s:[%lu]", tap_namespace_kind(c, inode),
			 (unsigned long)TAP_FETCH(c, inode->i_ino));
	else if (magic == PIPEFS_MAGIC || magic == SOCKFS_MAGIC)
		snprintf(out, tap_string_size, "%s:[%lu]",
			 magic == PIPEFS_MAGIC ? "pipe" : "socket",
			 (unsigned long)TAP_FETCH(c, inode->i_ino));
	else
		snprintf(out, tap_string_size, "%s%s",
			 magic == ANON_INODE_FS_MAGIC ? "anon_inode:" : "/",
			 tap_fetch_string(c, c->scratch, TAP_FETCH(c, dentry->d_name.name),
					  NAME_MAX));
	return out;
}

const char *tap_fn_task_dentry_path(struct tap_context *c, char *out, int64_t task_address,
				    int64_t dentry, int64_t mnt)
{
	struct task_struct *task = tap_pointer(task_address);
	struct fs_struct *fs = TAP_FETCH(c, task->fs);
	struct path from = { .mnt = tap_pointer(mnt), .dentry = tap_pointer(dentry) };
	struct path root = fs ? TAP_FETCH(c, fs->root) : (struct path){};

	return tap_unnamed_file(c, out, from.dentry)
		       ?: tap_string_copy(c, out, tap_walk_up(c, from, root));
}

static const char *tap_path_text(struct tap_context *c, char *out, int64_t task,
				 const struct path *place)
{
	struct path path = TAP_FETCH(c, *place);

	return tap_fn_task_dentry_path(c, out, task, tap_address(path.dentry),
				       tap_address(path.mnt));
}

const char *tap_fn_fullpath_struct_path(struct tap_context *c, char *out, int64_t path)
{
	return tap_path_text(c, out, tap_address(c->task), tap_pointer(path));
}

const char *tap_fn_fullpath_struct_file(struct tap_context *c, char *out, int64_t task,
					int64_t file)
{
	return tap_path_text(c, out, task, &((struct file *)tap_pointer(file))->f_path);
}

int64_t tap_fn___real_mount(struct tap_context *c, int64_t mnt)
{
	return tap_address(tap_mount_of(c, tap_pointer(mnt)));
}

int64_t tap_fn___inode_dentry(struct tap_context *c, int64_t address)
{
	struct inode *inode = tap_pointer(address);
	struct hlist_node *alias = TAP_FETCH(c, inode->i_dentry.first);

	return alias ? tap_address(container_of(alias, struct dentry, TAP_DENTRY_ALIAS)) : 0;
}

/*
 * The first mount of an inode's file system, or 0. Older kernels link each struct mount at an
 * offset that no header gives, so its vfsmount is found by looking back for the superblock.
 */
int64_t tap_fn___inode_mount(struct tap_context *c, int64_t address)
{
	enum {
		MOST_WORDS = 32
	};
	struct inode *inode = tap_pointer(address);
	struct super_block *super = TAP_FETCH(c, inode->i_sb);
	struct super_block **link = TAP_FETCH(c, *(void **)&super->s_mounts);

	if (TAP_MOUNTS_ARE_LINKED_BY_START)
		return link ? tap_address(&((struct tap_mount *)link)->mnt) : 0;
	for (int back = 1; back <= MOST_WORDS && link != (void *)&super->s_mounts; back++)
		if (TAP_FETCH(NULL, link[-back]) == super)
			return tap_address(container_of(link - back, struct vfsmount, mnt_sb));
	return 0;
}
