// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * How to find the caller at each address of a program: from .eh_frame, .debug_frame, .ARM.exidx
 * and .pdr, and where those say nothing, from the code.
 */
#pragma once

#include "debuginfo/image.h"
#include "tap/user_tables.h"

enum unwind_kind {
	UNWIND_BY_RULE,
	UNWIND_UNCLEAR,
	UNWIND_OUTERMOST,
};

struct unwind_range {
	uint64_t start, end;
	enum unwind_kind kind;
	struct tap_unwind_rule rule; /* zeroes for the other kinds */
	bool is_call; /* only arm_prologue_ranges() tells */
};

typedef VEC(struct unwind_range) unwind_range_vec;

/* All of these are in order of address. */
unwind_range_vec program_unwind_ranges(struct image *program);

/* Appends a range, or lengthens the last. */
void unwind_range_add(struct arena *arena, unwind_range_vec *ranges,
		      const struct unwind_range *range);

/* exidx.c: from ARM's own tables, which hold only once a function's prologue has run. */
unwind_range_vec exidx_ranges(struct image *program);

/* machine/arm_prologues.c: from ARM and Thumb code alone. */
unwind_range_vec arm_prologue_ranges(struct image *program);

/* pdr.c: from MIPS's procedure descriptors. */
unwind_range_vec pdr_ranges(struct image *program);

/* signal_returns.c: the code that signal handlers return to, with the byte before it. */
unwind_range_vec signal_return_ranges(struct image *program);
