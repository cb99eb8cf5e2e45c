// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Opens the programs and libraries that a script was built against, and checks that they are those.
 */
// needs: services/task_filter
#include "services/user_images.h"

#include <linux/cred.h>
#include <linux/file.h>
#include <linux/fs.h>
#include <linux/mm.h>
#include <linux/namei.h>
#include <linux/slab.h>

#include "core/mechanism.h"
#include "services/task_filter.h"

enum {
	LONGEST_BUILD_ID = 32
};

struct opened_image {
	int error; /* -ESTALE for another build */
	unsigned char found_id[LONGEST_BUILD_ID];
};

static struct opened_image *opened;
static struct tap_user_copy *copies;
static unsigned copy_count;

static int compare_contents(const struct tap_user_image *image, struct opened_image *state,
			    struct file *file, unsigned char *page)
{
	uint32_t hash = TAP_USER_HASH_START;
	loff_t position = image->check_offset;

	for (uint64_t left = image->check_size; left;) {
		ssize_t length =
			kernel_read(file, page, min_t(uint64_t, left, PAGE_SIZE), &position);

		if (length <= 0)
			return length ?: -ESTALE;
		if (left == image->check_size)
			memcpy(state->found_id, page, min_t(size_t, length, LONGEST_BUILD_ID));
		hash = tap_user_hash(hash, page, length);
		left -= length;
	}
	return hash == image->check_hash ? 0 : -ESTALE;
}

int tap_user_image_check(unsigned image, struct file *file)
{
	unsigned char *page = kmalloc(PAGE_SIZE, GFP_KERNEL);
	int error =
		page ? compare_contents(&tap_user_images.items[image], &opened[image], file, page)
		     : -ENOMEM;

	kfree(page);
	return error;
}

static int find_file(const struct tap_user_image *image, struct path *path)
{
	int error = kern_path(image->path, LOOKUP_FOLLOW, path);

	if (!error || !image->written_path)
		return error;
	if (strchr(image->written_path, '/') || image->is_for_symbols)
		return kern_path(image->written_path, LOOKUP_FOLLOW, path);
	return tap_find_program(image->written_path, path);
}

static int open_image(unsigned image)
{
	struct path path;
	int error = find_file(&tap_user_images.items[image], &path);

	if (error)
		return error;

	struct file *file = d_is_reg(path.dentry)
				    ? dentry_open(&path, O_RDONLY | O_LARGEFILE, current_cred())
				    : ERR_PTR(-EISDIR);

	path_put(&path);
	if (IS_ERR(file))
		return PTR_ERR(file);
	copies[image].file = file;
	error = tap_user_image_check(image, file);
	if (!error)
		copies[image].inode = d_real_inode(file->f_path.dentry);
	return error;
}

static void close_images(void)
{
	for (unsigned i = 0; i < copy_count; i++)
		if (copies[i].file)
			fput(copies[i].file);
	kvfree(copies);
	kvfree(opened);
	copies = NULL;
	opened = NULL;
}

static int open_images(void)
{
	static const char purpose[] = "the probed programs";

	opened = tap_allocate_table(tap_user_images.count + 1, sizeof(*opened), purpose);
	if (opened)
		copies = tap_allocate_table(tap_user_images.count + TAP_MOST_NEW_COPIES,
					    sizeof(*copies), purpose);
	if (!copies) {
		close_images();
		return -ENOMEM;
	}
	copy_count = tap_user_images.count;
	for (unsigned i = 0; i < tap_user_images.count; i++) {
		copies[i].image = i;
		opened[i].error = open_image(i);
		if (!copies[i].inode && tap_user_images.items[i].is_for_symbols)
			tap_user_image_explain(i, false);
	}
	return 0;
}

TAP_SERVICE(user_images_service, open_images, close_images);

struct inode *tap_user_image_inode(unsigned image)
{
	return image < tap_user_images.count ? copies[image].inode : NULL;
}

struct file *tap_user_image_file(unsigned image)
{
	return tap_user_image_inode(image) ? copies[image].file : NULL;
}

unsigned tap_user_copy_count(void)
{
	return smp_load_acquire(&copy_count);
}

struct tap_user_copy *tap_user_copy(unsigned number)
{
	return &copies[number];
}

struct tap_user_copy *tap_user_copy_of(const struct inode *inode)
{
	for (unsigned i = 0, count = tap_user_copy_count(); i < count; i++)
		if (copies[i].inode == inode)
			return &copies[i];
	return NULL;
}

bool tap_user_file_is_changed(const struct inode *inode)
{
	const struct tap_user_copy *copy = tap_user_copy_of(inode);

	return copy && READ_ONCE(copy->is_changed);
}

bool tap_user_file_holds(const struct inode *inode, unsigned image)
{
	if (copies[image].inode == inode)
		return !READ_ONCE(copies[image].is_changed);
	for (unsigned i = tap_user_images.count, count = tap_user_copy_count(); i < count; i++)
		if (copies[i].inode == inode && copies[i].image == image)
			return !READ_ONCE(copies[i].is_changed);
	return false;
}

unsigned tap_user_copy_add(unsigned image, struct file *file)
{
	copies[copy_count] =
		(struct tap_user_copy){ file, d_real_inode(file->f_path.dentry), image };
	smp_store_release(&copy_count, copy_count + 1);
	return copy_count - 1;
}

void tap_user_image_explain(unsigned index, bool is_error)
{
	const struct tap_user_image *image = &tap_user_images.items[index];
	enum tap_level level = is_error ? TAP_ERROR : TAP_WARNING;
	int error = opened[index].error;

	if (error == -ESTALE && image->build_id)
		tap_report(
			level,
			"%s on the target is another build: the script is for build-id %s, and in its place is %*phN; build the script again",
			image->name, image->build_id,
			(int)min_t(uint64_t, image->check_size, LONGEST_BUILD_ID),
			opened[index].found_id);
	else if (error == -ESTALE)
		tap_report(
			level,
			"%s on the target is another build: its code has changed; build the script again",
			image->name);
	else if (error == -ENOENT)
		tap_report(level, "there is no %s on the target", image->name);
	else
		tap_report(level, "cannot read %s on the target: error %d", image->name, -error);
}
