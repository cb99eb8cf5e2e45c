// SPDX-License-Identifier: GPL-2.0-or-later
/* Follows the stack pointer, the frame pointers and the saved registers through one instruction. */
#include "debuginfo/machine/arm_frame.h"

#include <stdlib.h>

enum {
	STACK = TAP_FOLLOW_RETURN, /* the place of sp among the depths */
	THUMB_FRAME_POINTER = 7,
	ARM_FRAME_POINTER = 11,
	CALLEE_SAVED = 0x0ff0 | 1 << TAP_A32_LR,
	DEEPEST = 1 << 28,
};

struct arm_frame arm_frame_at_entry(void)
{
	return (struct arm_frame){
		.depths = { 0, ARM_FRAME_UNKNOWN, ARM_FRAME_UNKNOWN },
		.saved = { TAP_UNWIND_UNCHANGED, TAP_UNWIND_UNCHANGED, TAP_UNWIND_UNCHANGED },
	};
}

/*
 * -1 for a register that is not followed. `first` is sp among the depths, and lr among the saved.
 */
static int slot_of(unsigned number, unsigned first)
{
	return number == first		       ? STACK
	       : number == THUMB_FRAME_POINTER ? TAP_FOLLOW_FRAME
	       : number == ARM_FRAME_POINTER   ? TAP_FOLLOW_OTHER_FRAME
					       : -1;
}

/* Of a register plus a number. */
static int32_t depth_of(const struct arm_frame *frame, unsigned number, int64_t added)
{
	int slot = slot_of(number, TAP_A32_SP);

	if (slot < 0 || frame->depths[slot] == ARM_FRAME_UNKNOWN ||
	    llabs(frame->depths[slot] - added) > DEEPEST)
		return ARM_FRAME_UNKNOWN;
	return (int32_t)(frame->depths[slot] - added);
}

static void write_register(struct arm_frame *frame, unsigned number, int32_t depth)
{
	int slot = slot_of(number, TAP_A32_SP);

	if (number >= TAP_A32_PC)
		return;
	frame->lost |= CALLEE_SAVED & ~frame->kept & 1u << number;
	if (slot >= 0)
		frame->depths[slot] = depth;
	if (slot == STACK && depth == ARM_FRAME_UNKNOWN && frame->function)
		frame->function->moves_freely = true;
}

static void store(struct arena *arena, struct arm_frame *frame, unsigned number, int32_t depth)
{
	int slot = slot_of(number, TAP_A32_LR);

	if (depth == ARM_FRAME_UNKNOWN || depth <= 0 ||
	    !(CALLEE_SAVED & ~frame->kept & ~frame->lost & 1u << number))
		return;
	frame->kept |= 1u << number;
	if (slot >= 0)
		frame->saved[slot] = -depth;
	if (number == TAP_A32_LR)
		frame->function = ARENA_NEW(arena, struct arm_function);
}

static void load(struct arm_frame *frame, unsigned number, int32_t depth)
{
	int slot = slot_of(number, TAP_A32_LR);

	write_register(frame, number, ARM_FRAME_UNKNOWN);
	if (slot >= 0 && depth != ARM_FRAME_UNKNOWN && frame->saved[slot] == -depth) {
		frame->saved[slot] = TAP_UNWIND_UNCHANGED;
		frame->kept &= ~(1u << number);
	}
}

static void transfer(struct arena *arena, struct arm_frame *frame, bool is_load, unsigned number,
		     int32_t depth)
{
	if (is_load)
		load(frame, number, depth);
	else
		store(arena, frame, number, depth);
}

static int32_t next_word(int32_t depth)
{
	return depth == ARM_FRAME_UNKNOWN ? depth : depth - 4;
}

static void transfer_many(struct arena *arena, struct arm_frame *frame,
			  const struct tap_a32_instruction *instruction)
{
	bool is_load = instruction->operation == TAP_A32_LOAD_MANY;
	bool goes_down = instruction->flags & TAP_A32_SUBTRACTS;
	bool moves_first = instruction->flags & TAP_A32_MOVES_FIRST;
	int size = 4 * __builtin_popcount(instruction->immediate);
	int32_t after = depth_of(frame, instruction->first, goes_down ? -size : size);
	int32_t depth = depth_of(frame, instruction->first,
				 (goes_down ? -size : 0) + (goes_down != moves_first ? 4 : 0));

	if (instruction->flags & TAP_A32_WRITES_BACK) {
		frame->saves_link_twice |= !is_load && instruction->first == TAP_A32_SP &&
					   (frame->kept & instruction->immediate) >> TAP_A32_LR;
		write_register(frame, instruction->first, after);
	}
	for (unsigned number = 0; number <= TAP_A32_PC; number++) {
		if (instruction->immediate >> number & 1) {
			transfer(arena, frame, is_load, number, depth);
			depth = next_word(depth);
		}
	}
}

static void transfer_one(struct arena *arena, struct arm_frame *frame,
			 const struct tap_a32_instruction *instruction)
{
	bool is_load = instruction->operation == TAP_A32_LOAD;
	int32_t moved =
		instruction->second == TAP_A32_NONE
			? depth_of(frame, instruction->first, (int32_t)instruction->immediate)
			: ARM_FRAME_UNKNOWN;
	int32_t depth = instruction->flags & TAP_A32_MOVES_FIRST
				? moved
				: depth_of(frame, instruction->first, 0);

	if (instruction->width < 4)
		depth = ARM_FRAME_UNKNOWN;
	if (instruction->flags & TAP_A32_WRITES_BACK)
		write_register(frame, instruction->first, moved);
	transfer(arena, frame, is_load, instruction->target, depth);
	if (instruction->width == 8)
		transfer(arena, frame, is_load, instruction->third, next_word(depth));
}

static int32_t result_of(const struct arm_frame *frame,
			 const struct tap_a32_instruction *instruction)
{
	int64_t immediate = (int32_t)instruction->immediate;

	if (instruction->operation == TAP_A32_MOV && !instruction->amount &&
	    !(instruction->flags & TAP_A32_SHIFTS_BY_THIRD))
		return depth_of(frame, instruction->second, 0);
	if (instruction->second != TAP_A32_NONE)
		return ARM_FRAME_UNKNOWN;
	if (instruction->operation == TAP_A32_ADD)
		return depth_of(frame, instruction->first, immediate);
	return instruction->operation == TAP_A32_SUB
		       ? depth_of(frame, instruction->first, -immediate)
		       : ARM_FRAME_UNKNOWN;
}

void arm_frame_apply(struct arena *arena, struct arm_frame *frame,
		     const struct tap_a32_instruction *instruction)
{
	int64_t size = instruction->immediate;

	switch (instruction->operation) {
	case TAP_A32_LOAD_MANY:
	case TAP_A32_STORE_MANY:
		transfer_many(arena, frame, instruction);
		break;
	case TAP_A32_LOAD:
	case TAP_A32_STORE:
		transfer_one(arena, frame, instruction);
		break;
	case TAP_A32_FLOAT_LOAD:
	case TAP_A32_FLOAT_STORE:
		if (instruction->flags & TAP_A32_WRITES_BACK)
			write_register(
				frame, instruction->first,
				depth_of(frame, instruction->first,
					 instruction->flags & TAP_A32_SUBTRACTS ? -size : size));
		break;
	case TAP_A32_FLOAT_TO_CORE:
		write_register(frame, instruction->first, ARM_FRAME_UNKNOWN);
		write_register(frame, instruction->second, ARM_FRAME_UNKNOWN);
		break;
	default:
		if (instruction->flags & TAP_A32_LINKS)
			write_register(frame, TAP_A32_LR, ARM_FRAME_UNKNOWN);
		if (instruction->operation == TAP_A32_MULTIPLY_LONG)
			write_register(frame, instruction->third, ARM_FRAME_UNKNOWN);
		if (!tap_a32_is_float(instruction))
			write_register(frame, instruction->target, result_of(frame, instruction));
	}
}

static bool share_frame_pointer(const struct arm_frame *left, const struct arm_frame *right)
{
	for (int slot = TAP_FOLLOW_FRAME; slot < TAP_FOLLOWED; slot++)
		if (left->depths[slot] != ARM_FRAME_UNKNOWN &&
		    left->depths[slot] == right->depths[slot])
			return left->function && left->function == right->function;
	return false;
}

bool arm_frames_join(const struct arm_frame *left, const struct arm_frame *right)
{
	if (left->saved[TAP_FOLLOW_RETURN] != right->saved[TAP_FOLLOW_RETURN])
		return false;
	if (left->depths[STACK] == right->depths[STACK] ||
	    left->depths[STACK] == ARM_FRAME_UNKNOWN || right->depths[STACK] == ARM_FRAME_UNKNOWN)
		return true;
	/* An alloca() of a fixed size shows only in this way. */
	if (share_frame_pointer(left, right))
		left->function->moves_freely = true;
	return left->function && left->function->moves_freely;
}

/*
 * Other functions use r7 and r11 as pointers into their frames, and move them in loops. So a frame
 * pointer is believed only in a function that needs one.
 */
void arm_frame_describe(const struct arm_frame *frame, bool is_thumb, struct unwind_range *range)
{
	static const int32_t numbers[] = { TAP_A32_SP, THUMB_FRAME_POINTER, ARM_FRAME_POINTER };
	int base = is_thumb ? TAP_FOLLOW_FRAME : TAP_FOLLOW_OTHER_FRAME;
	bool has_lost_link = frame->lost >> TAP_A32_LR;

	if (frame->depths[base] == ARM_FRAME_UNKNOWN ||
	    !(frame->depths[STACK] == ARM_FRAME_UNKNOWN ||
	      (frame->function && frame->function->moves_freely)))
		base = STACK;
	if (frame->is_outermost || (has_lost_link && frame->has_trapped)) {
		range->kind = UNWIND_OUTERMOST;
	} else if (has_lost_link || frame->depths[base] == ARM_FRAME_UNKNOWN) {
		range->kind = UNWIND_UNCLEAR;
	} else {
		range->rule = (struct tap_unwind_rule){ .base = numbers[base],
							.offset = frame->depths[base] };
		memcpy(range->rule.saved, frame->saved, sizeof(frame->saved));
	}
}
