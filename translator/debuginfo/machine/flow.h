// SPDX-License-Identifier: GPL-2.0-or-later
/* Where control goes after one instruction. */
#pragma once

#include "debuginfo/machine/disassemble.h"

enum flow_kind {
	FLOW_PLAIN,
	FLOW_PADDING, /* plain too, and also what fills the gaps in code */
	FLOW_CALL,
	FLOW_JUMP,
	FLOW_TABLE, /* to one of the places in a table that follows it */
	FLOW_RETURN,
	FLOW_STOP,
	FLOW_UNKNOWN, /* to an address that it works out, or in a way that is not understood */
};

struct flow {
	enum flow_kind kind;
	unsigned size;
	bool may_go_on; /* to the next instruction */
	uint64_t target; /* of a jump or a call; 0 if a call's is not known */
	unsigned popped; /* by a return, beyond its address */

	/* In ARM and Thumb code. */
	const struct tap_a32_instruction *emulation; /* or NULL */
	unsigned makes_conditional; /* so many of the instructions that follow */
};

struct flow flow_at(struct image *program, uint64_t address, bool is_thumb);
struct flow flow_of(struct image *image, const struct assembly *assembly);

/* False if decoding onwards from a known instruction shows that `offset` is within another. */
bool may_start_instruction(struct image *image, struct image_address known, bool is_thumb,
			   uint64_t offset);
