// SPDX-License-Identifier: GPL-2.0-or-later
/* Which calls the compiler has inlined at each address of a program. */
#pragma once

#include "debuginfo/image.h"

/* Calls are numbered from 1, and 0 stands for none. */
struct inlined_call {
	const char *function;
	const char *file; /* where the call is written */
	unsigned line;
	unsigned outer; /* the inlined call that it is in */
};

/* From `address` up to the next row's, this is the innermost call. */
struct inlined_row {
	uint64_t address;
	unsigned call;
};

struct inlined_calls {
	VEC(struct inlined_call) calls;
	VEC(struct inlined_row) rows; /* in order of address */
};

/* Empty without DWARF. */
struct inlined_calls program_inlined_calls(struct image *program);
