// SPDX-License-Identifier: GPL-2.0-or-later
/* What the translator tells the runtime about programs and libraries, and about probes in them. */
#pragma once

#include "tap/aarch32.h"
#include "tap/context.h"
#include "tap/task_filter.h"

/* Addresses are those of the file's symbols; a process adds its load bias to them. */
struct tap_user_segment {
	uint64_t address, file_offset, file_size;
};

/* A way of placing breakpoints, where the kernel's uprobes do not serve. */
extern const struct tap_breakpoints tap_a32_breakpoints;

/* An instruction that is to get a breakpoint. */
struct tap_user_spot {
	uint64_t address;
	const struct tap_breakpoints *breakpoints; /* NULL for a uprobe */
	const struct tap_a32_instruction *instruction; /* for tap_a32_breakpoints */
	unsigned popped; /* by a return, beyond its address */
};

struct tap_user_image {
	const char *path;
	const char *written_path; /* as the script has it, if that differs: tried second */
	const char *name; /* for people */
	unsigned word_size;
	bool is_for_symbols; /* and for nothing else, so that its absence only merits a warning */

	/* The file must have the same bytes here as the one that the script was built against. */
	uint64_t check_offset, check_size;
	uint32_t check_hash;
	const char *build_id; /* if that is what they are */

	const struct tap_user_segment *segments;
	unsigned segment_count;

	/* Where it calls setjmp, if a longjmp could be taken for a return. */
	const struct tap_user_spot *setjmps;
	unsigned setjmp_count;

	/* For tap_a32_breakpoints: its first code to run, and where its calls return to. */
	const struct tap_user_spot *start;
	const void *return_places, *return_instructions;
	unsigned return_place_count;
};

struct tap_user_images {
	const struct tap_user_image *items;
	unsigned count;
	const struct tap_a32_float_unit *float_unit; /* if any instruction needs it */
};

extern const struct tap_user_images tap_user_images;
extern const struct tap_a32_float_unit tap_a32_float_unit;

#define TAP_USER_HASH_START 2166136261u

/* FNV-1a. It has only to notice an honest mistake. */
static inline uint32_t tap_user_hash(uint32_t hash, const unsigned char *bytes, size_t size)
{
	for (size_t i = 0; i < size; i++)
		hash = (hash ^ bytes[i]) * 16777619u;
	return hash;
}

struct tap_uprobe_site {
	const struct tap_task_filter *filter;
	unsigned image; /* in tap_user_images */
	const struct tap_user_spot *spot;
	uint64_t semaphore; /* its address, or 0 */
	bool is_entry;
	int link_register; /* -1 if the return address is on the stack */

	/* For .callee: the function that must have made the call. */
	uint64_t caller, caller_size;

	enum tap_return_way return_way;
	const struct tap_user_spot *exits;
	unsigned exit_count;
	bool tolerates_trampoline; /* nothing in the program depends on its return address */
	unsigned goroutine_register; /* in Go, whose stacks move; else 0 */
	bool has_own_convention; /* so that its arguments cannot be read by position */
	bool returns_on_stack; /* and neither can its result */

	/*
	 * The jumps back to `spot` within one call, and where they go on to if they are not taken.
	 */
	const struct tap_user_spot *turns, *loop_exits;
	unsigned turn_count, loop_exit_count;

	/* For a return: where @entry is evaluated, if that has to wait for the prologue. */
	const struct tap_user_spot *body;
	/* There, this plus the offset is what the stack pointer was at the entry. */
	int body_register;
	int64_t body_offset;
};

struct tap_process_site {
	const struct tap_task_filter *filter;
	enum tap_process_event event;
};

/* What the current process adds to an image's addresses. Fails if it has not mapped the image. */
int64_t tap_user_bias(struct tap_context *c, int64_t image);

/* The same, at no cost, for the image that a user-space probe is in. */
static inline int64_t tap_uprobe_bias(struct tap_context *c)
{
	return *(const int64_t *)c->event;
}

int64_t tap_user_thread_pointer(struct tap_context *c);
int64_t tap_user_register(struct tap_context *c, int64_t dwarf_number);
