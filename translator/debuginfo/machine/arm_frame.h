// SPDX-License-Identifier: GPL-2.0-or-later
/* A function's frame at one ARM or Thumb instruction, as far as the code before it shows. */
#pragma once

#include "debuginfo/code/unwind.h"
#include "tap/aarch32.h"

#define ARM_FRAME_UNKNOWN INT32_MIN

struct arm_function;

/* Depths are distances below the caller's stack pointer. */
struct arm_frame {
	int32_t depths[TAP_FOLLOWED]; /* of sp, r7 and r11; or ARM_FRAME_UNKNOWN */
	int32_t saved[TAP_FOLLOWED]; /* lr, r7 and r11, as in struct tap_unwind_rule */
	uint16_t kept; /* the registers whose first values are on the stack */
	uint16_t lost; /* and those whose first values are gone */
	bool has_trapped; /* it has made a system call, from which a new thread may come */
	bool is_outermost;
	bool saves_link_twice; /* so that the code has run on into another function */
	struct arm_function *function; /* NULL until it saves lr */
};

struct arm_function {
	bool moves_freely; /* its stack pointer, as for alloca() */
	bool has_unknown_jumps; /* within itself; `at_jump` is the frame there */
	struct arm_frame at_jump;
};

struct arm_frame arm_frame_at_entry(void);

/* What an instruction does to the frame. A call counts as having returned. */
void arm_frame_apply(struct arena *arena, struct arm_frame *frame,
		     const struct tap_a32_instruction *instruction);

/* Whether two paths that meet can have these frames. It notes what that says of the function. */
bool arm_frames_join(const struct arm_frame *left, const struct arm_frame *right);

/* Sets the range's kind and rule. */
void arm_frame_describe(const struct arm_frame *frame, bool is_thumb, struct unwind_range *range);
