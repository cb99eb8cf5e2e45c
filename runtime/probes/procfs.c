// SPDX-License-Identifier: GPL-2.0-or-later
/* Files whose reading and writing run handlers. */
#include <linux/magic.h>
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/namei.h>
#include <linux/proc_fs.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "compat/renamed.h"
#include "core/mechanism.h"
#include "probes/procfs_text.h"
#include "tap/procfs.h"

#define SHARED_DIRECTORY "systemtap"

static const struct tap_site *file_sites;
static unsigned file_site_count;
static struct proc_dir_entry *own_directory;

static const struct tap_procfs_site *file_of(const struct tap_site *site)
{
	return site->data;
}

/* False if a handler could not run to its end. */
static bool run_handlers(const char *path, bool is_write, struct tap_procfs_text *value)
{
	bool succeeded = true;

	for (const struct tap_site *site = file_sites; site < file_sites + file_site_count;
	     site++) {
		struct tap_context *c;

		if (file_of(site)->is_write != is_write || strcmp(file_of(site)->path, path))
			continue;
		c = tap_enter(site);
		if (!c)
			return false;
		c->event = value;
		site->handler(c);
		succeeded &= !c->error;
		tap_leave(c);
	}
	/* So that nothing is missed of what the caller does next. */
	if (tap_script.await_arming)
		tap_script.await_arming();
	return succeeded;
}

/* The largest text that the file's reading or writing handlers take; 0 if it has none. */
static size_t text_size(const char *path, bool is_write)
{
	size_t size = 0;

	for (const struct tap_site *site = file_sites; site < file_sites + file_site_count; site++)
		if (file_of(site)->is_write == is_write && !strcmp(file_of(site)->path, path))
			size = max_t(size_t, size, file_of(site)->size ?: tap_string_size);
	return size;
}

/* Any reader can have many of these, by opening a file many times. */
static struct tap_procfs_text *new_text(size_t size)
{
	size_t bytes = sizeof(struct tap_procfs_text) + size;
	struct tap_procfs_text *text;

	if (!tap_borrow_memory(bytes))
		return NULL;
	text = kvzalloc(bytes, GFP_KERNEL_ACCOUNT | __GFP_RETRY_MAYFAIL | __GFP_NOWARN);
	if (!text) {
		tap_return_memory(bytes);
		return NULL;
	}
	mutex_init(&text->lock);
	text->size = size;
	return text;
}

static void free_text(struct tap_procfs_text *text)
{
	if (text)
		tap_return_memory(sizeof(*text) + text->size);
	kvfree(text);
}

static int open_file(struct inode *inode, struct file *file)
{
	size_t size = text_size(pde_data(inode), false);

	if (((file->f_mode & FMODE_READ) && !size) ||
	    ((file->f_mode & FMODE_WRITE) && !text_size(pde_data(inode), true)))
		return -EACCES;
	file->private_data = new_text(size);
	return file->private_data ? 0 : -ENOMEM;
}

static int release_file(struct inode *inode, struct file *file)
{
	free_text(file->private_data);
	return 0;
}

/* A read from the start asks the script anew. */
static ssize_t read_file(struct file *file, char __user *to, size_t count, loff_t *position)
{
	struct tap_procfs_text *value = file->private_data;
	ssize_t result = -EIO;

	mutex_lock(&value->lock);
	if (!value->is_filled || !*position) {
		value->data[value->length = 0] = '\0';
		value->is_filled = run_handlers(pde_data(file_inode(file)), false, value);
	}
	if (value->is_filled)
		result = simple_read_from_buffer(to, count, position, value->data, value->length);
	mutex_unlock(&value->lock);
	return result;
}

/* What does not fit in one string is given to the handlers in several. */
static ssize_t write_file(struct file *file, const char __user *from, size_t count,
			  loff_t *position)
{
	struct tap_procfs_text *value = new_text(tap_string_size);
	size_t done = 0;
	int error = value ? 0 : -ENOMEM;

	while (!error && done < count) {
		value->length = min(count - done, value->size - 1);
		value->data[value->length] = '\0';
		if (copy_from_user(value->data, from + done, value->length))
			error = -EFAULT;
		else if (!run_handlers(pde_data(file_inode(file)), true, value))
			error = -EIO;
		else
			done += value->length;
		cond_resched();
	}
	free_text(value);
	return done ? (ssize_t)done : error;
}

static const struct proc_ops file_operations = {
	.proc_open = open_file,
	.proc_read = read_file,
	.proc_write = write_file,
	.proc_lseek = default_llseek,
	.proc_release = release_file,
};

/* Whether an earlier site's path starts with the same `length` bytes, which may include its NUL. */
static bool is_made(const struct tap_site *site, size_t length)
{
	for (const struct tap_site *earlier = file_sites; earlier < site; earlier++)
		if (!strncmp(file_of(earlier)->path, file_of(site)->path, length))
			return true;
	return false;
}

static bool make_parents(const struct tap_site *site)
{
	const char *path = file_of(site)->path;
	bool succeeded = true;

	for (const char *end = path; succeeded && (end = strchr(end, '/')); end++) {
		char *parent;

		if (is_made(site, end + 1 - path))
			continue;
		parent = kmemdup_nul(path, end - path, GFP_KERNEL);
		succeeded = parent && proc_mkdir(parent, own_directory);
		kfree(parent);
	}
	return succeeded;
}

static bool make_file(const struct tap_site *site)
{
	const char *path = file_of(site)->path;
	umode_t mode = S_IFREG;

	if (is_made(site, strlen(path) + 1))
		return true;
	for (const struct tap_site *other = site; other < file_sites + file_site_count; other++)
		if (!strcmp(file_of(other)->path, path))
			mode |= file_of(other)->mode;
	return make_parents(site) &&
	       proc_create_data(path, mode, own_directory, &file_operations, (void *)path);
}

/*
 * How many scripts have a directory in the shared one; -ENOENT if that is not there. The kernel
 * warns of an entry that is made twice or removed while full, and only a mounted /proc can tell.
 */
static int shared_directory_users(void)
{
	struct kstat status;
	struct path path;
	int error = kern_path("/proc", LOOKUP_FOLLOW, &path);

	if (error)
		return -ENODEV;
	error = path.dentry->d_sb->s_magic == PROC_SUPER_MAGIC ? 0 : -ENODEV;
	path_put(&path);
	error = error ?: kern_path("/proc/" SHARED_DIRECTORY, 0, &path);
	if (error)
		return error;
	error = vfs_getattr(&path, &status, STATX_NLINK, AT_STATX_SYNC_AS_STAT);
	path_put(&path);
	return error ?: status.nlink - 2;
}

/* Scripts share no memory, so they borrow a lock of the kernel's that is otherwise idle. */
#define lock_shared_directory() kernel_param_lock(NULL)
#define unlock_shared_directory() kernel_param_unlock(NULL)

static void disarm_files(void)
{
	proc_remove(own_directory);
	lock_shared_directory();
	if (shared_directory_users() == 0)
		remove_proc_entry(SHARED_DIRECTORY, NULL);
	unlock_shared_directory();
}

static int make_own_directory(void)
{
	char name[sizeof(SHARED_DIRECTORY) + MODULE_NAME_LEN + 1];
	int users;

	snprintf(name, sizeof(name), SHARED_DIRECTORY "/%s", THIS_MODULE->name);
	lock_shared_directory();
	users = shared_directory_users();
	if (users >= 0 || (users == -ENOENT && proc_mkdir(SHARED_DIRECTORY, NULL)))
		own_directory = proc_mkdir(name, NULL);
	unlock_shared_directory();
	if (own_directory)
		return 0;
	return users == -ENODEV ? users : -ENOMEM;
}

static int arm_files(const struct tap_site *sites, unsigned count)
{
	int error = make_own_directory();

	file_sites = sites;
	file_site_count = count;
	for (unsigned i = 0; !error && i < count; i++)
		if (!make_file(&sites[i]))
			error = -ENOMEM;
	if (error) {
		tap_report(TAP_ERROR, "cannot make the script's files in /proc: %s",
			   error == -ENODEV ? "it is not mounted" : "there is not enough memory");
		disarm_files();
	}
	return error;
}

const struct tap_mechanism tap_procfs_mechanism = {
	.arm = arm_files,
	.disarm = disarm_files,
	.arms_last = true,
};
