// SPDX-License-Identifier: GPL-2.0-or-later
/* ARM and Thumb code, in which tap places breakpoints of its own. */
#pragma once

#include "debuginfo/machine/disassemble.h"
#include "tap/aarch32.h"

/* What the runtime must do in its place, or NULL. Equal instructions give one pointer. */
const struct tap_a32_instruction *arm_emulation(struct image *image,
						const struct assembly *assembly);

/* How many instructions an IT instruction makes conditional. */
static inline unsigned arm_block_length(const struct tap_a32_instruction *if_then)
{
	return 4 - __builtin_ctz(if_then->immediate | 8);
}

/* Where a branch with an immediate goes. */
uint64_t arm_branch_target(const struct tap_a32_instruction *branch, uint64_t address);

/* The constant in the code that an instruction reads or points to, and its size; or false. */
bool arm_constant_of(const struct tap_a32_instruction *instruction, uint64_t address,
		     uint64_t *constant, unsigned *size);

/*
 * Compilers check the index just before they use a switch's table. Given those two instructions,
 * this is the table's length; otherwise 0.
 */
unsigned arm_case_count(const struct tap_a32_instruction *comparison,
			const struct tap_a32_instruction *branch, unsigned index);

/* Whether it lies between a load-exclusive and its store, which any trap there makes fail. */
bool arm_is_in_exclusive_sequence(struct image *image, struct image_address address, bool is_thumb);

/* Whether any of the program's code seems to read a constant at this address. */
bool arm_may_be_constant(struct image *program, uint64_t address, bool is_thumb);

struct arm_return_place {
	uint64_t address;
	const struct tap_a32_instruction *instruction;
};

typedef VEC(struct arm_return_place) arm_return_place_vec;

/*
 * In order, each place that follows what may be a call and can take a breakpoint. It is only known
 * to be an instruction once a real return address points to it.
 */
arm_return_place_vec arm_return_places(struct image *program);
