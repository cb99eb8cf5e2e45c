// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The tables of one program or library: how to find callers, and its symbols and source lines. The
 * translator packs them, and staprun hands them to the module when a process maps that file. They
 * are a header followed by parts, in the target's byte order. Addresses count from the start of
 * the file's first segment.
 */
#pragma once

#include "tap/line_table.h"
#include "tap/task_filter.h"

#define TAP_TABLES_MAGIC 0x74616231 /* "tab1": the last character is the version */

/* What a script wants of each file. */
enum tap_table_kind {
	TAP_TABLES_UNWINDING = 1,
	TAP_TABLES_SYMBOLS = 2,
	TAP_TABLES_LINES = 4,
};

enum tap_table_part {
	TAP_PART_SEGMENTS, /* struct tap_table_segment */
	TAP_PART_UNWIND_ROWS, /* struct tap_table_row */
	TAP_PART_UNWIND_RULES, /* struct tap_unwind_rule */
	TAP_PART_SYMBOLS, /* struct tap_user_symbol */
	TAP_PART_NAMES, /* strings, for symbols and inlined calls */
	TAP_PART_LINE_BLOCKS, /* these three make a struct tap_line_table */
	TAP_PART_LINE_ROWS,
	TAP_PART_LINE_NAMES,
	TAP_PART_INLINE_ROWS, /* struct tap_table_row: the innermost call's number, from 1; or 0 */
	TAP_PART_INLINED_CALLS, /* struct tap_inlined_call */
	TAP_TABLE_PARTS,
};

/* Parts start at multiples of four. After the last come so many zeroes, which end any text. */
enum {
	TAP_TABLES_PADDING = 4
};

struct tap_tables_header {
	uint32_t magic;
	uint32_t lines_start; /* the address that the line rows count from */
	struct {
		uint32_t offset, size;
	} parts[TAP_TABLE_PARTS];
};

struct tap_table_segment {
	uint32_t address, file_offset, file_size;
};

/* Holds up to the next row's address. */
struct tap_table_row {
	uint32_t address;
	uint32_t value;
};

/* The values of unwinding rows. */
enum {
	TAP_UNWIND_UNKNOWN, /* nothing describes this code */
	TAP_UNWIND_UNCLEAR, /* something does, in a way that no rule expresses */
	TAP_UNWIND_OUTERMOST,
	TAP_UNWIND_FIRST_RULE,
};

/* The registers that are followed from frame to frame, beside the stack pointer. */
enum tap_followed {
	TAP_FOLLOW_RETURN, /* the link register, where there is one */
	TAP_FOLLOW_FRAME,
	TAP_FOLLOW_OTHER_FRAME,
	TAP_FOLLOWED,
};

enum tap_unwind_flag {
	/* Shifted by an enum tap_followed: that one's distance counts from the base register. */
	TAP_UNWIND_FROM_BASE = 1,
	/* The caller's stack pointer is the word at the base plus the offset, plus `extra`. */
	TAP_UNWIND_LOADS = 1 << TAP_FOLLOWED,
	/* The return address is in the register numbered `extra`. */
	TAP_UNWIND_IN_REGISTER = 2 << TAP_FOLLOWED,
	/*
	 * A signal handler returns here. The interrupted code's stack pointer is the word at the
	 * base plus the offset, and its link register the word at the base plus `extra`.
	 */
	TAP_UNWIND_SIGNAL = 4 << TAP_FOLLOWED,
};

struct tap_unwind_rule {
	int32_t base; /* the DWARF register that the caller's stack pointer is worked out from */
	int32_t offset; /* added to it */
	int32_t saved[TAP_FOLLOWED]; /* each one's distance from that, or TAP_UNWIND_UNCHANGED */
	uint32_t flags;
	int32_t extra;
};

#define TAP_UNWIND_UNCHANGED 0x7fffffff

struct tap_user_symbol {
	uint32_t address, size;
	uint32_t name; /* an offset in the names */
};

struct tap_inlined_call {
	uint32_t function, file; /* offsets in the names */
	uint32_t line; /* of the call */
	uint32_t outer; /* the number of the inlined call that this one is in, or 0 */
};

enum {
	TAP_DEEPEST_USER_STACK = 256
};

/* Why a stack is cut short. */
enum tap_cut {
	TAP_WHOLE,
	TAP_CUT_NO_TABLES,
	TAP_CUT_NO_RULE,
	TAP_CUT_UNREADABLE,
	TAP_CUT_BUSY,
	TAP_CUT_DEEP,
	TAP_CUT_STRING,
	TAP_CUT_KINDS,
};

static inline const char *tap_cut_cause(enum tap_cut cut)
{
	static const char *const causes[TAP_CUT_KINDS] = {
		[TAP_CUT_NO_TABLES] =
			"in a file whose tables were not at hand (for staprun alone, name it with -d)",
		[TAP_CUT_NO_RULE] = "in code that has neither unwinding tables nor frame pointers",
		[TAP_CUT_UNREADABLE] = "at a part of the stack that was not in memory",
		[TAP_CUT_BUSY] = "while the process's mappings were being changed",
		[TAP_CUT_DEEP] = "after 256 frames",
		[TAP_CUT_STRING] = "to fit a string (raise -DMAXSTRINGLEN)",
	};

	return causes[cut];
}

/* What the script asks for. */
struct tap_table_needs {
	unsigned kinds;
	int64_t max_memory_kb; /* or 0 for the default */
	unsigned max_wait_ms;
	unsigned max_stack_frames;

	/* The only processes that its probes fire in; with none, they fire in any. */
	const struct tap_task_filter *filters;
	unsigned filter_count;
};

extern const struct tap_table_needs tap_table_needs;

/* The last of `count` sorted items whose first field is at most `address`; or NULL. */
static inline const void *tap_user_table_find(const void *items, unsigned count, size_t size,
					      uint64_t address)
{
	const char *first = items;

	if (!count || *(const uint32_t *)first > address)
		return NULL;
	for (; count > 1; count -= count / 2)
		if (*(const uint32_t *)(first + count / 2 * size) <= address)
			first += count / 2 * size;
	return first;
}
