// SPDX-License-Identifier: GPL-2.0-or-later
/* What kernel.function and kprobe.function share: sites in the kernel's or a module's code. */
#pragma once

#include "provider/code/points.h"

/* One probe point's search through its images. */
struct kernel_search {
	struct probe_environment *environment;
	struct diag *diag;
	const struct probe_point *point;
	const struct provider *provider;
	match_vec *matches;

	/* What was found but is denied. */
	unsigned denied_count;
	const char *first_denied, *denial_reason;
	bool denial_is_advice;
};

/* Checks that the kernel can do what the point asks, and opens the images that it names. */
image_vec kernel_search_images(const struct kernel_search *search);

/* Adds a match, whose pp() is `prefix` and the point's text, unless that place is denied. */
void kernel_search_add(struct kernel_search *search, const char *prefix,
		       const struct function_point *found);

/* Where there is no symbol table, leaves a plain name to the kernel. False if that is not so. */
bool kernel_search_by_name(struct kernel_search *search);

/* .statement(ADDRESS).absolute */
void kernel_search_absolute(const struct kernel_search *search);

/* Reports on denied places and, if nothing was added or reported, on why not. */
void kernel_search_finish(const struct kernel_search *search, const image_vec *images,
			  bool found_any);

/* How handlers reach registers and addresses at a match; for @var, the match may be any or none. */
struct frame kernel_frame(const struct lookup *lookup);

/* Asks for hooks that save every register. */
void kernel_need_all_registers(struct probe_environment *environment);

void kernel_sites_finish(struct probe_environment *environment, struct program *program);
