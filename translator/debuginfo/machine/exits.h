// SPDX-License-Identifier: GPL-2.0-or-later
/* The instructions by which a function of a program returns. */
#pragma once

#include "debuginfo/image.h"
#include "tap/aarch32.h"

struct function_exit {
	uint64_t address;
	unsigned popped; /* from the stack, beyond the return address */
	const struct tap_a32_instruction *emulation; /* in ARM and Thumb code */
};

struct function_exits {
	VEC(struct function_exit) list; /* those of the functions that it tail-calls too */
	bool are_all_known;
	bool are_shared; /* a call of another function may end at one of them */
};

struct function_exits program_function_exits(struct image *program, const struct symbol *function);
