// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * How to find the caller at each address of a program, from .eh_frame, .debug_frame, .ARM.exidx
 * and .pdr.
 */
#pragma once

#include "debuginfo/image.h"
#include "tap/user_tables.h"

struct unwind_range {
	uint64_t start, end;
	bool is_outermost;
	struct tap_unwind_rule rule;
};

typedef VEC(struct unwind_range) unwind_range_vec;

/* In order of address. What the rules cannot express, such as a signal's frame, is left out. */
unwind_range_vec program_unwind_ranges(struct image *program);

/* exidx.c: the same from ARM's own tables, which hold only once a function's prologue has run. */
unwind_range_vec exidx_ranges(struct image *program);

/* pdr.c: the same from MIPS's procedure descriptors. */
unwind_range_vec pdr_ranges(struct image *program);
