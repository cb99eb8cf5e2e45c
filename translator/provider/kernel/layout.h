// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Addresses in the kernel and its modules, as sections and offsets that hold wherever they are
 * loaded.
 */
#pragma once

#include "provider/provider.h"

/* Adds the address's image and section to the layout. */
struct kernel_location kernel_locate(struct probe_environment *environment, struct image *image,
				     struct image_address address);
struct kernel_location kernel_locate_absolute(struct probe_environment *environment,
					      uint64_t address);

/* An expression for the address at run time. */
struct node *kernel_address(struct probe_environment *environment, struct node_maker maker,
			    struct image *image, struct image_address address);

/* The modules in which something has been located. */
image_vec kernel_located_modules(struct probe_environment *environment);

/*
 * These add modules that are not yet listed, and report nothing: those that match, and those of -d.
 */
void kernel_add_modules(struct probe_environment *environment, const char *pattern,
			image_vec *modules);
void kernel_add_named_modules(struct probe_environment *environment, image_vec *modules);

/* Modules that may define a function or tracepoint, going by its name and by the exports. */
image_vec kernel_likely_modules(struct probe_environment *environment, const char *name,
				const char *exported_name);

/* Hands the images and sections to the program. */
void kernel_layout_finish(struct probe_environment *environment, struct program *program);
