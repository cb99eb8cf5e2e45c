// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Follows a program or library that is reinstalled during a run. Probes belong to an inode, so a
 * new file under the old name would go unprobed, and another build written over the old inode would
 * get breakpoints in the wrong places.
 *
 * Both exec and the loader open a file before they map it, and the kernel reports that in the
 * opener's own context. So the opener waits here while the file is checked and its probes are
 * placed.
 */
#include <linux/file.h>
#include <linux/fs.h>
#include <linux/namei.h>
#include <linux/slab.h>

#include "compat/fsnotify.h"
#include "core/mechanism.h"
#include "probes/user/place.h"
#include "probes/user/worker.h"
#include "services/user_images.h"

/* Where an image was when the run began. */
struct home {
	struct dentry *directory;
	struct name_snapshot name;
	bool has_warned;
};

struct opening {
	unsigned image;
	struct inode *inode;
};

static struct home *homes; /* by image */
static struct fsnotify_group *group;
static struct fsnotify_mark **marks;
static unsigned mark_count;
static void (*follow_copy)(unsigned copy);

static DEFINE_MUTEX(opening_lock);
static struct task_struct *checker; /* whose own opening of the file is no news */
static bool has_used_worker;

static void warn_once(unsigned image, const char *what)
{
	if (!homes[image].has_warned)
		tap_report(TAP_WARNING, "%s %s, so its probes no longer fire; run the script again",
			   tap_user_images.items[image].name, what);
	homes[image].has_warned = true;
}

static void watch(struct inode *inode, u32 events)
{
	struct fsnotify_mark *mark = kzalloc(sizeof(*mark), TAP_GFP);

	if (!mark)
		return;
	fsnotify_init_mark(mark, group);
	mark->mask = events;

	/* It fails for a directory that another image has had watched already. */
	if (fsnotify_add_inode_mark(mark, inode, 0))
		fsnotify_put_mark(mark);
	else
		marks[mark_count++] = mark;
}

static bool is_right_build(unsigned image, struct file *file)
{
	int error = tap_user_image_check(image, file);

	if (error)
		warn_once(image, error == -ESTALE
					 ? "has been replaced by another build"
					 : "has been replaced by a file that cannot be read");
	return !error;
}

static void adopt(const struct opening *opening)
{
	const struct file *first = tap_user_image_file(opening->image);
	struct path path = { .mnt = first->f_path.mnt, .dentry = d_find_alias(opening->inode) };
	struct file *file = path.dentry ? dentry_open(&path, O_RDONLY | O_LARGEFILE, first->f_cred)
					: ERR_PTR(-ENOENT);

	dput(path.dentry);
	if (IS_ERR(file)) {
		warn_once(opening->image, "has been replaced by a file that cannot be read");
	} else if (tap_user_copy_count() == tap_user_images.count + TAP_MOST_NEW_COPIES) {
		warn_once(opening->image, "has been reinstalled too often to be followed");
		fput(file);
	} else if (is_right_build(opening->image, file)) {
		watch(opening->inode, FS_OPEN | FS_MODIFY);
		follow_copy(tap_user_copy_add(opening->image, file));
	} else {
		fput(file);
	}
}

/* By the inode that programs see, which on an overlay is not the one that is probed. */
static struct tap_user_copy *copy_opened_as(const struct inode *inode)
{
	for (unsigned i = tap_user_copy_count(); i--;)
		if (tap_user_copy(i)->inode && file_inode(tap_user_copy(i)->file) == inode)
			return tap_user_copy(i);
	return NULL;
}

static void check(void *data)
{
	const struct opening *opening = data;
	struct tap_user_copy *copy = copy_opened_as(opening->inode);

	WRITE_ONCE(checker, current);

	/* Writing to an overlay's file moves it to the upper layer. */
	if (copy && d_real_inode(copy->file->f_path.dentry) != copy->inode)
		copy = NULL;
	if (copy)
		WRITE_ONCE(copy->is_changed, !is_right_build(copy->image, copy->file));
	else
		adopt(opening);
	WRITE_ONCE(checker, NULL);
}

static int image_named(const struct inode *directory, const struct qstr *name)
{
	for (unsigned i = 0; name && i < tap_user_images.count; i++)
		if (homes[i].directory && d_inode(homes[i].directory) == directory &&
		    !strcmp(homes[i].name.name.name, name->name))
			return i;
	return -1;
}

static int on_event(struct fsnotify_mark *mark, u32 events, struct inode *inode,
		    struct inode *directory, const struct qstr *name, u32 cookie)
{
	struct tap_user_copy *copy = inode ? copy_opened_as(inode) : NULL;
	int image = copy ? copy->image : image_named(directory, name);

	if (copy && (events & FS_MODIFY))
		WRITE_ONCE(copy->is_changed, true);

	/* A file that is open for writing is not yet whole, and cannot be run. */
	if (image < 0 || !inode || !(events & FS_OPEN) || !S_ISREG(inode->i_mode) ||
	    atomic_read(&inode->i_writecount) > 0 || READ_ONCE(checker) == current)
		return 0;
	mutex_lock(&opening_lock);
	copy = copy_opened_as(inode);
	if (follow_copy && (!copy || READ_ONCE(copy->is_changed))) {
		has_used_worker = true;
		tap_run_in_worker(check, &(struct opening){ image, inode });
	}
	mutex_unlock(&opening_lock);
	return 0;
}

static void free_mark(struct fsnotify_mark *mark)
{
	kfree(mark);
}

static const struct fsnotify_ops operations = { .handle_inode_event = on_event,
						.free_mark = free_mark };

void tap_reinstalls_start(void (*follow)(unsigned copy))
{
	unsigned count = tap_user_images.count;

	homes = kcalloc(count, sizeof(*homes), TAP_GFP);
	marks = kcalloc(2 * count + TAP_MOST_NEW_COPIES, sizeof(*marks), TAP_GFP);
	for (unsigned i = 0; homes && i < count; i++) {
		if (!tap_user_image_file(i))
			continue;
		homes[i].directory = dget_parent(tap_user_image_file(i)->f_path.dentry);
		take_dentry_name_snapshot(&homes[i].name, tap_user_image_file(i)->f_path.dentry);
	}
	if (!IS_ENABLED(CONFIG_FSNOTIFY) || !homes || !marks)
		return;
	group = tap_fsnotify_group(&operations);
	mutex_lock(&opening_lock);
	for (unsigned i = 0; !IS_ERR(group) && i < count; i++) {
		if (!homes[i].directory)
			continue;
		watch(d_inode(homes[i].directory), FS_OPEN | FS_EVENT_ON_CHILD);
		watch(file_inode(tap_user_image_file(i)), FS_OPEN | FS_MODIFY);
	}
	follow_copy = follow;
	mutex_unlock(&opening_lock);
}

/* A path may come to lead elsewhere unseen, as when a symbolic link or a directory is replaced. */
static void check_path(unsigned image, const char *name)
{
	struct path path;

	if (!name || *name != '/' || kern_path(name, LOOKUP_FOLLOW, &path))
		return;
	if (!copy_opened_as(d_inode(path.dentry)) &&
	    (IS_ERR_OR_NULL(group) ||
	     image_named(d_inode(path.dentry->d_parent), &path.dentry->d_name) < 0))
		warn_once(image, "has come to name another file");
	path_put(&path);
}

void tap_reinstalls_stop(void)
{
	mutex_lock(&opening_lock);
	follow_copy = NULL;
	mutex_unlock(&opening_lock);
	if (IS_ENABLED(CONFIG_FSNOTIFY) && !IS_ERR_OR_NULL(group)) {
		for (unsigned i = 0; i < mark_count; i++) {
			fsnotify_destroy_mark(marks[i], group);
			fsnotify_put_mark(marks[i]);
		}
		fsnotify_wait_marks_destroyed();
		fsnotify_put_group(group);
	}
	for (unsigned i = 0; homes && i < tap_user_images.count; i++) {
		if (!homes[i].directory)
			continue;
		check_path(i, tap_user_images.items[i].path);
		check_path(i, tap_user_images.items[i].written_path);
	}
	for (unsigned i = 0; homes && i < tap_user_images.count; i++) {
		if (homes[i].directory)
			release_dentry_name_snapshot(&homes[i].name);
		dput(homes[i].directory);
	}
	if (has_used_worker)
		tap_wait_for_preempted();
	kfree(homes);
	kfree(marks);
}
