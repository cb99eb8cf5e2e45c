// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * An elaborated program: what elaboration hands to a back end, whichever that is. Every name is
 * bound, every expression typed and checked, and only what is reachable remains. Aliases, probe
 * conditions, context variables and the printing of unread globals have become ordinary statements.
 */
#pragma once

#include "ast/script.h"
#include "ast/site.h"

struct image;
struct line_row;

struct handler {
	struct node *body;
	variable_vec locals;
	const struct location *location;
	unsigned index; /* in the program's handlers */

	/* For a return probe that uses @entry: the handler that fills `saved` on entry. */
	struct handler *entry;
	variable_vec saved;
};

/* A stretch of the kernel or of a module that is moved as a whole when it is loaded. */
struct kernel_section {
	struct image *image; /* NULL for TAP_ABSOLUTE */
	const char *name; /* "" but in a module */
};

/* Source lines in order of address, all in one section. The first row is at `start`. */
struct kernel_lines {
	struct kernel_location start;
	const struct line_row *rows;
	size_t count;
};

/* A program or a library. */
struct user_image {
	struct image *image;
	const char *name; /* for pp(): the path as the process sees it */
	const char *written_path; /* as the script has it, if that differs; or NULL */
	int64_t pid; /* of the running process that it was found through, or 0 */
	int64_t root_pid; /* of a process in whose own root it and its libraries are, or 0 */
	unsigned index; /* in the program's user_images, once listed */
	bool is_listed;
	bool is_for_symbols; /* and for nothing else, so that its absence only merits a warning */

	user_spot_vec setjmps; /* where it calls setjmp, if a longjmp could be taken for a return */
	const struct user_spot *start; /* its first code to run, if semaphores must wait for that */
	user_spot_vec destinations; /* where its calls return to; bit 0 stands for Thumb */
};

typedef VEC(struct user_image *) user_image_vec;
typedef VEC(struct kernel_section) kernel_section_vec;

struct program {
	variable_vec globals;
	function_vec functions; /* those with a body, overloads included */
	VEC(struct handler *) handlers; /* entry handlers included */
	VEC(struct site *) sites; /* in script order */
	node_vec embedded; /* top-level C */
	bool names_fields; /* its prints have field_names, and its traces are to show them */
	unsigned needs; /* enum need */

	/* Sites and intrinsics refer to these by their positions. */
	kernel_section_vec kernel_sections; /* none unless it has an address in the kernel */
	user_image_vec user_images;
	VEC(const struct perf_site *) counters; /* with NEEDS_COUNTERS */

	uint64_t kernel_anchor; /* where TAP_KERNEL_ANCHOR was linked; 0 if unknown or unused */
	VEC(struct image *) kernel_images; /* which the running kernel and its modules must match */
	VEC(struct kernel_lines) kernel_lines; /* with NEEDS_KERNEL_LINES */
};

static inline bool program_has_site(const struct program *program, enum site_kind kind)
{
	VEC_EACH(site, &program->sites)
		if ((*site)->kind == kind)
			return true;
	return false;
}
