// SPDX-License-Identifier: GPL-2.0-or-later
/* The files of tap_user_images on this machine. */
#pragma once

#include "tap/user.h"

struct file;
struct inode;

/* NULL if the file is missing, or is another build. */
struct inode *tap_user_image_inode(unsigned image);
struct file *tap_user_image_file(unsigned image);

/* Says why it is NULL. May sleep. */
void tap_user_image_explain(unsigned image, bool is_error);

/* A file that holds an image. A program that is reinstalled during a run has several. */
struct tap_user_copy {
	struct file *file;
	struct inode *inode; /* NULL if there is no such file */
	unsigned image;
	bool is_changed; /* it has been written to since it was seen to be the right build */
};

enum {
	TAP_MOST_NEW_COPIES = 64
};

/* From any context. Each image's first copy has the image's own number. Copies are only added. */
unsigned tap_user_copy_count(void);
struct tap_user_copy *tap_user_copy(unsigned number);
struct tap_user_copy *tap_user_copy_of(const struct inode *inode);
bool tap_user_file_is_changed(const struct inode *inode);
bool tap_user_file_holds(const struct inode *inode, unsigned image);

/* 0 for the right build, -ESTALE for another, or some other error. May sleep. */
int tap_user_image_check(unsigned image, struct file *file);

/* Takes the file over, and returns the copy's number. One task at a time, while there is room. */
unsigned tap_user_copy_add(unsigned image, struct file *file);

/* False if no segment has that part of the file. */
static inline bool tap_user_image_address(const struct tap_user_image *image, uint64_t file_offset,
					  uint64_t *address)
{
	for (unsigned i = 0; i < image->segment_count; i++) {
		const struct tap_user_segment *segment = &image->segments[i];

		*address = file_offset - segment->file_offset + segment->address;
		if (file_offset - segment->file_offset < segment->file_size)
			return true;
	}
	return false;
}
