// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Reads MIPS's procedure descriptors, which the assembler writes for every function, while C code
 * gets .eh_frame only on request. A descriptor gives a frame as it is when complete. That holds at
 * every call. It holds elsewhere if the whole prologue comes before the first branch, and then
 * from there up to each epilogue. Other addresses get no rule.
 */
#include <stdlib.h>

#include "debuginfo/code/unwind.h"
#include "debuginfo/elf/program.h"
#include "debuginfo/image_state.h"
#include "tap/mips_branch.h"

enum {
	SP = 29,
	FP = 30,
	RA = 31,
	INSTRUCTION_SIZE = 4,
};

struct descriptor {
	uint32_t address;
	uint32_t
		saved; /* a bit for each register; the highest is stored first, the rest below it */
	int32_t first_saved; /* its distance from the caller's stack pointer */
	uint32_t floats_saved, first_float_saved;
	int32_t frame_size;
	uint32_t base, return_register;
};

/* The steps of a prologue that a rule depends on. */
enum step {
	MOVES_SP = 1,
	SAVES_RA = 2,
	SAVES_FP = 4,
	SETS_FP = 8,
};

static enum step prologue_step(const struct descriptor *function, uint32_t instruction)
{
	if (instruction == (0x27bd0000 | (-(uint32_t)function->frame_size & 0xffff)))
		return MOVES_SP; /* addiu sp, sp, -size */
	if (instruction >> 16 == 0xafbf) /* sw ra, n(sp) */
		return SAVES_RA;
	if (instruction >> 16 == 0xafbe)
		return SAVES_FP;
	return instruction == 0x03a0f025 || instruction == 0x03a0f021 ? SETS_FP
								      : 0; /* move fp, sp */
}

static bool undoes_frame(const struct descriptor *function, uint32_t instruction)
{
	if (function->base == FP && instruction >> 16 == 0x8fbe) /* lw fp, n(sp) */
		return true;
	return instruction >> 16 == 0x27bd; /* addiu sp, sp, n */
}

static unsigned steps_needed(const struct descriptor *function)
{
	return (function->frame_size ? MOVES_SP : 0) | (function->saved >> RA ? SAVES_RA : 0) |
	       (function->saved >> FP & 1 ? SAVES_FP : 0) | (function->base == FP ? SETS_FP : 0);
}

static struct tap_unwind_rule rule_of(const struct descriptor *function)
{
	bool saves_ra = function->saved >> RA, saves_fp = function->saved >> FP & 1;

	return (struct tap_unwind_rule){
		.base = (int32_t)function->base,
		.offset = function->frame_size,
		.saved = {
			[TAP_FOLLOW_RETURN] = saves_ra ? function->first_saved : TAP_UNWIND_UNCHANGED,
			[TAP_FOLLOW_FRAME] = saves_fp ? (int32_t)((uint32_t)function->first_saved - 4 * saves_ra) : TAP_UNWIND_UNCHANGED,
			[TAP_FOLLOW_OTHER_FRAME] = TAP_UNWIND_UNCHANGED,
		},
	};
}

static void add_function(struct image *program, const struct descriptor *function, uint64_t end,
			 unwind_range_vec *ranges)
{
	unsigned missing = steps_needed(function);
	bool has_branched = false, is_leaving = false, was_open = false;
	uint32_t previous = 0;
	uint64_t word;

	for (uint64_t at = function->address;
	     at < end && program_read(program, at, INSTRUCTION_SIZE, &word);
	     at += INSTRUCTION_SIZE) {
		uint32_t instruction = (uint32_t)word;
		bool holds = (!missing && !is_leaving) ||
			     (tap_mips_is_call(previous) && function->saved >> RA);

		if (holds && was_open)
			ranges->items[ranges->count - 1].end += INSTRUCTION_SIZE;
		else if (holds)
			VEC_PUSH(image_state(program)->arena, ranges,
				 (struct unwind_range){ .start = at,
							.end = at + INSTRUCTION_SIZE,
							.rule = rule_of(function) });
		was_open = holds;
		/* Code in assembler may lose ra, or have a frame that it does not declare. */
		if ((tap_mips_is_call(instruction) && !(function->saved >> RA)) ||
		    (!function->frame_size && undoes_frame(function, instruction)))
			return;
		is_leaving = (is_leaving || (!missing && undoes_frame(function, instruction))) &&
			     !tap_mips_is_jump(previous);
		if (!has_branched)
			missing &= ~(unsigned)prologue_step(function, instruction);
		has_branched |= tap_mips_has_delay_slot(previous);
		previous = instruction;
	}
}

static int by_address(const void *left, const void *right)
{
	uint32_t a = ((const struct descriptor *)left)->address;
	uint32_t b = ((const struct descriptor *)right)->address;

	return (a > b) - (a < b);
}

unwind_range_vec pdr_ranges(struct image *program)
{
	struct image_state *image = image_state(program);
	const Elf_Data *data = elf_section_contents(image->file->elf, ".pdr");
	size_t count = data ? data->d_size / sizeof(struct descriptor) : 0;
	struct descriptor *all = ARENA_ARRAY(image->arena, struct descriptor, count);
	uint64_t entry = program_entry(program);
	unwind_range_vec ranges = { 0 };

	for (size_t at = 0; at < count * sizeof(*all); at += sizeof(uint32_t)) {
		uint32_t field =
			(uint32_t)number_from_bytes(program->arch->is_big_endian,
						    (const char *)data->d_buf + at, sizeof(field));

		memcpy((char *)all + at, &field, sizeof(field));
	}
	if (count)
		qsort(all, count, sizeof(*all), by_address);
	for (size_t i = 0; i < count; i++) {
		const struct descriptor *function = &all[i];
		uint64_t end = program_section_end(program, function->address);

		if (i + 1 < count && all[i + 1].address < end)
			end = all[i + 1].address;
		/*
		 * A program's first code has no descriptor, and is no part of the function before
		 * it.
		 */
		if (function->address < entry)
			end = smaller(end, entry);
		if (function->address && function->return_register == RA &&
		    (function->base == SP || function->base == FP))
			add_function(program, function, end, &ranges);
	}
	return ranges;
}
