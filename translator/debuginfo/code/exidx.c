// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Reads .ARM.exidx and .ARM.extab, as the Exception Handling ABI for the Arm Architecture gives
 * them: for each function, a short program that undoes its prologue on a virtual stack pointer.
 */
#include "debuginfo/code/unwind.h"
#include "debuginfo/elf/program.h"
#include "debuginfo/image_state.h"

enum {
	CANNOT_UNWIND = 1,
	IS_COMPACT = 0x80000000,
	LONGEST_PROGRAM = 64,
	SP = 13,
	LR = 14,
	PC = 15,
};

struct instructions {
	uint8_t bytes[LONGEST_PROGRAM];
	size_t count, next;
};

struct undoing {
	int32_t base, offset; /* the virtual stack pointer */
	int32_t popped_at[16]; /* from the base */
	unsigned popped;
};

/* An offset of 31 bits from the word that holds it. */
static uint64_t relative(uint64_t address, uint64_t word)
{
	return (uint32_t)(address + (uint32_t)((int32_t)(word << 1) >> 1));
}

static void add_bytes(struct instructions *program, uint64_t word, int count)
{
	while (count-- > 0 && program->count < LONGEST_PROGRAM)
		program->bytes[program->count++] = (uint8_t)(word >> 8 * count);
}

static bool read_instructions(struct image *image, uint64_t address, struct instructions *program)
{
	uint64_t word, more;

	if (!program_read(image, address, 4, &word) || word == CANNOT_UNWIND)
		return false;
	if (!(word & IS_COMPACT) &&
	    !program_read(image, address = relative(address, word), 4, &word))
		return false;
	if (!(word & IS_COMPACT)) {
		/* GCC's personality routines keep the instructions after their own address. */
		if (!program_read(image, address += 4, 4, &word))
			return false;
		more = word >> 24;
		add_bytes(program, word, 3);
	} else {
		bool is_short = (word >> 24 & 0xf) == 0;

		more = is_short ? 0 : word >> 16 & 0xff;
		add_bytes(program, word, is_short ? 3 : 2);
	}
	for (; more && program_read(image, address += 4, 4, &word); more--)
		add_bytes(program, word, 4);
	return !more;
}

static unsigned next_byte(struct instructions *program)
{
	return program->next < program->count ? program->bytes[program->next++] : 0;
}

static bool pop(struct undoing *state, unsigned registers)
{
	for (int number = 0; number < 16; number++) {
		if (registers & 1u << number) {
			state->popped_at[number] = state->offset;
			state->offset += 4;
		}
	}
	state->popped |= registers;
	return registers && !(registers & 1u << SP);
}

static bool skip_far(struct instructions *program, struct undoing *state)
{
	unsigned byte, shift = 2;

	state->offset += 0x204;
	do {
		byte = next_byte(program);
		state->offset += (int32_t)((byte & 0x7f) << shift);
		shift += 7;
	} while ((byte & 0x80) && shift < 23);
	return !(byte & 0x80);
}

static bool run_instruction(struct instructions *program, struct undoing *state)
{
	unsigned byte = next_byte(program);

	switch (byte) {
	case 0x00 ... 0x3f:
		state->offset += (int32_t)(byte << 2) + 4;
		return true;
	case 0x40 ... 0x7f:
		state->offset -= (int32_t)((byte & 0x3f) << 2) + 4;
		return true;
	case 0x80 ... 0x8f:
		return pop(state, ((byte & 0xf) << 8 | next_byte(program)) << 4);
	case 0x90 ... 0x9f:
		state->base = byte & 0xf;
		state->offset = 0;
		return !state->popped;
	case 0xa0 ... 0xaf:
		return pop(state, ((2u << (byte & 7)) - 1) << 4 | (byte & 8 ? 1u << LR : 0));
	case 0xb0:
		program->next = program->count;
		return true;
	case 0xb1:
		return pop(state, next_byte(program) & 0xf);
	case 0xb2:
		return skip_far(program, state);

	/* Floating-point registers, in the older forms with a word of padding. */
	case 0xb3:
	case 0xc8:
	case 0xc9:
		state->offset +=
			(int32_t)((next_byte(program) & 0xf) + 1) * 8 + (byte == 0xb3 ? 4 : 0);
		return true;
	case 0xb8 ... 0xbf:
	case 0xd0 ... 0xd7:
		state->offset += (int32_t)((byte & 7) + 1) * 8 + (byte <= 0xbf ? 4 : 0);
		return true;
	}
	return false;
}

static int32_t saved_at(const struct undoing *state, int number)
{
	return state->popped & 1u << number ? state->popped_at[number] - state->offset
					    : TAP_UNWIND_UNCHANGED;
}

static bool read_rule(struct image *image, uint64_t address, struct tap_unwind_rule *rule)
{
	const struct arch_elf *conventions = &image->arch->elf;
	struct instructions program = { 0 };
	struct undoing state = { .base = SP };

	if (!read_instructions(image, address, &program))
		return false;
	while (program.next < program.count)
		if (!run_instruction(&program, &state))
			return false;
	*rule = (struct tap_unwind_rule){
		.base = state.base,
		.offset = state.offset,
		.saved = {
			[TAP_FOLLOW_RETURN] = saved_at(&state, state.popped & 1u << PC ? PC : LR),
			[TAP_FOLLOW_FRAME] = saved_at(&state, conventions->frame_pointers[0]),
			[TAP_FOLLOW_OTHER_FRAME] = saved_at(&state, conventions->frame_pointers[1]),
		},
	};
	return true;
}

unwind_range_vec exidx_ranges(struct image *program)
{
	enum {
		ENTRY_SIZE = 8
	};
	struct image_state *image = image_state(program);
	unwind_range_vec ranges = { 0 };
	GElf_Shdr table;
	uint64_t word;

	if (!program->arch->elf.has_thumb ||
	    !elf_section_of_type(image->file->elf, SHT_ARM_EXIDX, &table))
		return ranges;

	uint64_t end = table.sh_addr + table.sh_size;

	for (uint64_t entry = table.sh_addr; entry < end && program_read(program, entry, 4, &word);
	     entry += ENTRY_SIZE) {
		struct unwind_range range = { .start = relative(entry, word) & ~UINT64_C(1),
					      .end = UINT32_MAX };

		if (entry + ENTRY_SIZE < end && program_read(program, entry + ENTRY_SIZE, 4, &word))
			range.end = relative(entry + ENTRY_SIZE, word) & ~UINT64_C(1);
		if (read_rule(program, entry + 4, &range.rule))
			VEC_PUSH(image->arena, &ranges, range);
	}
	return ranges;
}
