// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Unwinding rules, symbols and lines of the programs in tap_user_images, prepared on the host.
 * Addresses count from the image's first segment. The packed tables are in the target's byte order.
 */
#pragma once

#include "tap/line_table.h"

/* The registers that are followed from frame to frame, beside the stack pointer. */
enum tap_followed {
	TAP_FOLLOW_RETURN, /* the link register, where there is one */
	TAP_FOLLOW_FRAME,
	TAP_FOLLOW_OTHER_FRAME,
	TAP_FOLLOWED,
};

/* Row numbers that stand for no rule. */
enum {
	TAP_UNWIND_UNKNOWN,
	TAP_UNWIND_OUTERMOST,
	TAP_UNWIND_FIRST_RULE,
};

struct tap_unwind_rule {
	int32_t base; /* the DWARF register that the caller's stack pointer is worked out from */
	int32_t offset; /* added to it */
	int32_t saved[TAP_FOLLOWED]; /* each one's distance from that, or TAP_UNWIND_UNCHANGED */
};

#define TAP_UNWIND_UNCHANGED 0x7fffffff

/* Holds up to the next row's address. */
struct tap_unwind_row {
	uint32_t address;
	uint32_t rule; /* less TAP_UNWIND_FIRST_RULE */
};

struct tap_user_symbol {
	uint32_t address, size;
	uint32_t name; /* an offset in `names` */
};

struct tap_user_table {
	const void *rows, *rules;
	unsigned row_count;
	int link_register, frame_pointer, other_frame_pointer; /* DWARF numbers, or -1 */

	const void *symbols, *names;
	unsigned symbol_count;

	const struct tap_line_table *lines; /* or NULL */
	uint64_t lines_start; /* the address that those count from */
};

/* One for each of tap_user_images. */
struct tap_user_tables {
	const struct tap_user_table *items;
};

extern const struct tap_user_tables tap_user_tables;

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
