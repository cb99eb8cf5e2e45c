// SPDX-License-Identifier: GPL-2.0-or-later
/* Carries out one instruction for the current thread, which may sleep to fault a page in. */
#pragma once

#include "arch/aarch32.h"
#include "tap/aarch32.h"

enum tap_a32_outcome {
	TAP_A32_WENT_ON,
	TAP_A32_JUMPED,
	/* After these, no register has changed. */
	TAP_A32_READ_FAULT,
	TAP_A32_WRITE_FAULT,
	TAP_A32_UNDEFINED,
};

#define TAP_A32_THUMB_STATE (1U << 5)
#define TAP_A32_IT_STATE 0x0600fc00U

struct tap_a32_step {
	const struct tap_a32_instruction *instruction;
	struct pt_regs *regs;
	u32 pc; /* as the instruction reads it */
	u32 fault_address;
	enum tap_a32_outcome outcome;
};

struct tap_a32_float_unit {
	void (*run)(struct tap_a32_step *step);
};

/* The instruction's own condition, or its IT block's. */
bool tap_a32_condition_holds(const struct tap_a32_instruction *instruction, struct pt_regs *regs);

static inline bool tap_a32_will_run(const struct tap_a32_instruction *instruction,
				    struct pt_regs *regs)
{
	return likely(instruction->condition == TAP_A32_ALWAYS &&
		      !(tap_a32_status(regs) & TAP_A32_IT_STATE)) ||
	       tap_a32_condition_holds(instruction, regs);
}

void tap_a32_emulate(struct tap_a32_step *step);

/* For float.c. The first two return false after a fault. */
bool tap_a32_load(struct tap_a32_step *step, u32 address, void *to, unsigned size);
bool tap_a32_store(struct tap_a32_step *step, u32 address, const void *from, unsigned size);

static inline u32 tap_a32_get(const struct tap_a32_step *step, unsigned number)
{
	if (likely(number < TAP_A32_PC))
		return tap_a32_core_registers(step->regs)[number];
	return number == TAP_A32_PC ? step->pc : 0;
}

/* A constant is found from pc rounded down to a word. */
static inline u32 tap_a32_base(const struct tap_a32_step *step)
{
	const struct tap_a32_instruction *instruction = step->instruction;

	return instruction->first == TAP_A32_PC && instruction->second == TAP_A32_NONE
		       ? step->pc & ~3U
		       : tap_a32_get(step, instruction->first);
}
