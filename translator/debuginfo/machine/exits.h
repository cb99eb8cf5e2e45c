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

/* A branch to an address that it holds. */
struct jump {
	uint64_t address, target;
	uint64_t otherwise; /* where it goes if it is not taken; 0 if it always is */
};

typedef VEC(struct jump) jump_vec;

/* Those that stay within the function, as far as it can be followed. */
jump_vec program_function_jumps(struct image *program, const struct symbol *function);

struct function_exits program_function_exits(struct image *program, const struct symbol *function);
