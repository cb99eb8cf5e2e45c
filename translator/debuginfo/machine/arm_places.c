// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Where in ARM and Thumb code a breakpoint can go. Compilers mix constants with this code, and a
 * stripped file does not mark them. One that follows a call which never returns looks like a place
 * to return to, so the loads that refer to constants are looked for first.
 */
#include <stdlib.h>

#include "common/text.h"
#include "debuginfo/machine/arm.h"
#include "debuginfo/machine/state.h"

enum {
	LONGEST_EXCLUSIVE_SEQUENCE = 12
};

static uint64_t pc_of(const struct tap_a32_instruction *instruction, uint64_t address)
{
	return address + (instruction->flags & TAP_A32_THUMB ? 4 : 8);
}

uint64_t arm_branch_target(const struct tap_a32_instruction *branch, uint64_t address)
{
	uint64_t pc = pc_of(branch, address);

	return (uint32_t)((branch->flags & TAP_A32_EXCHANGES ? pc & ~3U : pc) + branch->immediate);
}

bool arm_constant_of(const struct tap_a32_instruction *instruction, uint64_t address,
		     uint64_t *constant, unsigned *size)
{
	uint32_t distance = instruction->immediate;

	if (instruction->first != TAP_A32_PC || instruction->second != TAP_A32_NONE)
		return false;
	switch (instruction->operation) {
	case TAP_A32_LOAD:
		*size = instruction->width;
		break;
	case TAP_A32_FLOAT_LOAD:
		*size = 4 * instruction->width;
		break;
	case TAP_A32_SUB:
		distance = -distance;
		/* fall through */
	case TAP_A32_ADD:
		*size = 0;
		break;
	default:
		return false;
	}
	*constant = (uint32_t)((pc_of(instruction, address) & ~3U) + distance);
	return true;
}

unsigned arm_case_count(const struct tap_a32_instruction *comparison,
			const struct tap_a32_instruction *branch, unsigned index)
{
	enum {
		HIGHER = 8,
		MOST_CASES = 4096
	};

	if (!comparison || !branch || comparison->operation != TAP_A32_SUB ||
	    comparison->target != TAP_A32_NONE || comparison->second != TAP_A32_NONE ||
	    comparison->first != index || comparison->immediate >= MOST_CASES ||
	    branch->operation != TAP_A32_BRANCH || branch->condition != HIGHER)
		return 0;
	return comparison->immediate + 1;
}

static bool is_unconditional_jump(struct image *image, const struct assembly *assembly)
{
	const struct tap_a32_instruction *instruction = arm_emulation(image, assembly);

	return instruction && instruction->condition == TAP_A32_ALWAYS &&
	       (instruction->operation == TAP_A32_BRANCH_TO_REGISTER ||
		(instruction->operation == TAP_A32_BRANCH && instruction->first == TAP_A32_NONE) ||
		(instruction->operation == TAP_A32_LOAD_MANY &&
		 instruction->immediate >> TAP_A32_PC));
}

bool arm_is_in_exclusive_sequence(struct image *image, struct image_address address, bool is_thumb)
{
	struct assembly assembly;

	for (int i = 0;
	     i < LONGEST_EXCLUSIVE_SEQUENCE && disassemble(image, address, is_thumb, &assembly);
	     i++, address.offset += assembly.size) {
		if (text_matches("st[rl]ex*", assembly.mnemonic))
			return true;
		if (text_matches("ld[ra]ex*", assembly.mnemonic) ||
		    is_unconditional_jump(image, &assembly))
			break;
	}
	return false;
}

static unsigned thumb_size(uint32_t halfword)
{
	return (halfword & 0xffff) >= 0xe800 ? 4 : 2;
}

/* These two spare the decoder nearly all of a large library. */
static bool may_refer_to_constant(uint32_t word, bool is_thumb)
{
	if (!is_thumb)
		return (word >> 16 & 15) == TAP_A32_PC;
	if (thumb_size(word) == 2)
		return (word & 0xf800) == 0x4800 || (word & 0xf800) == 0xa000;
	return (word & 15) == TAP_A32_PC;
}

static bool is_call(uint32_t word, bool is_thumb)
{
	if (!is_thumb)
		return (word & 0x0f000000) == 0x0b000000 || word >> 25 == 0x7d ||
		       (word & 0x0ffffff0) == 0x012fff30; /* bl; blx; blx by register */
	return (word & 0xc000f800) == 0xc000f000 || (word & 0xff87) == 0x4780;
}

static uint32_t word_at(const struct code_section *section, size_t at)
{
	return number_from_bytes(false, section->bytes + at, section->size - at < 4 ? 2 : 4);
}

static const struct tap_a32_instruction *emulation_at(struct image *program, uint64_t address,
						      bool is_thumb)
{
	struct assembly assembly;

	return disassemble(program, (struct image_address){ .offset = address }, is_thumb,
			   &assembly)
		       ? arm_emulation(program, &assembly)
		       : NULL;
}

static bool is_marked(struct image *program, uint64_t address, bool is_thumb)
{
	return number_map_get(&machine_code_of(program)->constants, (address & ~3U) | is_thumb);
}

/* The size of the table, if this is Thumb's branch by one or the taking of its address; or 0. */
static unsigned table_size(struct image *program, const struct tap_a32_instruction *instruction,
			   uint64_t address, const uint64_t before[2])
{
	const struct tap_a32_instruction *user =
		instruction->operation == TAP_A32_ADD
			? emulation_at(program, address + instruction->size, true)
			: instruction;

	if (!user || (user->operation != TAP_A32_BRANCH_BY_TABLE &&
		      (user->operation != TAP_A32_LOAD || user->first != instruction->target ||
		       user->amount != 2)))
		return 0;
	return user->width * arm_case_count(emulation_at(program, before[0], true),
					    emulation_at(program, before[1], true), user->second);
}

/* Reads the whole section as one kind of code. After data, Thumb soon falls into step again. */
static void mark_constants(struct image *program, const struct code_section *section, bool is_thumb)
{
	struct machine_code *code = machine_code_of(program);
	uint64_t before[2] = { 0 };

	for (size_t at = 0, step; at + 2 <= section->size; at += step) {
		uint64_t address = section->start.offset + at, constant;
		uint32_t word = word_at(section, at);
		unsigned size;

		step = is_thumb ? thumb_size(word) : 4;
		if (is_marked(program, address, is_thumb)) {
			step = 4 - address % 4;
			continue;
		}

		const struct tap_a32_instruction *instruction =
			may_refer_to_constant(word, is_thumb)
				? emulation_at(program, address, is_thumb)
				: NULL;
		unsigned table = instruction && is_thumb
					 ? table_size(program, instruction, address, before)
					 : 0;

		before[0] = before[1];
		before[1] = address;
		if (!instruction || !arm_constant_of(instruction, address, &constant, &size)) {
			step += (table + 1) & ~1U;
			continue;
		}
		for (uint64_t end = constant + (size ?: table ?: 4); constant < end; constant += 4)
			number_map_put(image_state(program)->arena, &code->constants,
				       (constant & ~3U) | is_thumb, code);
	}
}

bool arm_may_be_constant(struct image *program, uint64_t address, bool is_thumb)
{
	struct machine_code *code = machine_code_of(program);

	if (!code->has_found_constants) {
		code->has_found_constants = true;
		VEC_EACH(section, &code->sections) {
			mark_constants(program, section, false);
			mark_constants(program, section, true);
		}
	}
	return is_marked(program, address, is_thumb);
}

static void add_return_place(struct image *program, arm_return_place_vec *places, uint64_t address,
			     bool is_thumb)
{
	const struct tap_a32_instruction *instruction =
		arm_may_be_constant(program, address, is_thumb)
			? NULL
			: emulation_at(program, address, is_thumb);

	if (instruction)
		VEC_PUSH(image_state(program)->arena, places,
			 (struct arm_return_place){ address | is_thumb, instruction });
}

static int by_address(const void *left, const void *right)
{
	uint64_t first = ((const struct arm_return_place *)left)->address,
		 second = ((const struct arm_return_place *)right)->address;

	return (first > second) - (first < second);
}

arm_return_place_vec arm_return_places(struct image *program)
{
	arm_return_place_vec places = { 0 };

	VEC_EACH(section, &machine_code_of(program)->sections) {
		for (size_t at = 0; at + 4 <= section->size; at += 2) {
			uint64_t address = section->start.offset + at;
			uint32_t word = word_at(section, at);

			if (is_call(word, true))
				add_return_place(program, &places, address + thumb_size(word),
						 true);
			if (address % 4 == 0 && is_call(word, false))
				add_return_place(program, &places, address + 4, false);
		}
	}
	if (places.count)
		qsort(places.items, places.count, sizeof(*places.items), by_address);
	return places;
}
