// SPDX-License-Identifier: GPL-2.0-or-later
/* Recognises MIPS32's branches, for the translator and the runtime. */
#pragma once

#include "tap/types.h"

/* Such a branch runs the next instruction only if it is taken. */
static inline bool tap_mips_is_likely_branch(uint32_t instruction)
{
	unsigned opcode = instruction >> 26, rs = instruction >> 21 & 31,
		 rt = instruction >> 16 & 31;

	if (opcode == 1) /* bltzl, bgezl, bltzall, bgezall */
		return (rt & ~0x11U) == 2;
	if (opcode == 17 || opcode == 18) /* on a coprocessor's condition */
		return rs == 8 && (rt & 2);
	return opcode >= 20 && opcode <= 23; /* beql, bnel, blezl, bgtzl */
}

static inline bool tap_mips_has_delay_slot(uint32_t instruction)
{
	unsigned opcode = instruction >> 26, rs = instruction >> 21 & 31,
		 rt = instruction >> 16 & 31;

	if (opcode == 0) /* jr, jalr */
		return (instruction & 0x3e) == 8;
	if (opcode == 1) /* bltz, bgez and their linking and likely forms; bposge32 */
		return (rt & ~0x13U) == 0 || rt == 28;
	if (opcode == 17 || opcode == 18)
		return rs == 8;
	/* j, jal, beq, bne, blez, bgtz; jalx */
	return opcode <= 7 || opcode == 29 || tap_mips_is_likely_branch(instruction);
}

static inline bool tap_mips_is_call(uint32_t instruction)
{
	unsigned opcode = instruction >> 26;

	return opcode == 3 || (opcode == 0 && (instruction & 0x3f) == 9) ||
	       (opcode == 1 && (instruction >> 16 & 0x1c) == 16); /* jal, jalr, bal */
}

/* Nothing runs on into the instruction after its delay slot. */
static inline bool tap_mips_is_jump(uint32_t instruction)
{
	return instruction >> 26 == 2 || (instruction & 0xfc00003f) == 8 ||
	       instruction >> 16 == 0x1000; /* j, jr, b */
}
