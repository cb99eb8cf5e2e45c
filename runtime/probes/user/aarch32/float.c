// SPDX-License-Identifier: GPL-2.0-or-later
/* The floating-point instructions. They work on the kernel's saved copy of the registers. */
#include "arch/aarch32_float.h"
#include "probes/user/aarch32/emulate.h"
#include "tap/user.h"

enum {
	LONGEST_BLOCK = 32 /* words */
};

static u64 read_number(unsigned word, unsigned width)
{
	u64 number = 0;

	if (word != TAP_A32_NO_FLOAT)
		memcpy(&number, tap_a32_float_words() + word, width == 2 ? 8 : 4);
	return number;
}

static void write_number(unsigned word, unsigned width, u64 number)
{
	if (word != TAP_A32_NO_FLOAT)
		memcpy(tap_a32_float_words() + word, &number, width == 2 ? 8 : 4);
}

static u64 sign_of(const struct tap_a32_instruction *instruction)
{
	return 1ULL << (32 * instruction->width - 1);
}

static void calculate(const struct tap_a32_instruction *instruction)
{
	enum tap_a32_arithmetic arithmetic = instruction->immediate;
	bool is_double = instruction->width == 2,
	     is_from_integer =
		     arithmetic == TAP_A32_FROM_SIGNED || arithmetic == TAP_A32_FROM_UNSIGNED;
	unsigned width = instruction->width;
	u32 status = tap_a32_float_status();
	u64 result = tap_a32_calculate(arithmetic, is_double,
				       read_number(instruction->first, is_from_integer ? 1 : width),
				       read_number(instruction->second, width), &status);

	/* A product is rounded before it is added. */
	if (instruction->flags & TAP_A32_SUBTRACTS)
		result ^= sign_of(instruction);
	if (instruction->flags & TAP_A32_ACCUMULATES) {
		u64 total = read_number(instruction->target, width);

		total ^= instruction->flags & TAP_A32_NEGATES ? sign_of(instruction) : 0;
		result = tap_a32_calculate(TAP_A32_SUM, is_double, total, result, &status);
	}
	if (arithmetic >= TAP_A32_TO_SIGNED)
		width = 1;
	else if (arithmetic == TAP_A32_TO_OTHER_WIDTH)
		width = 3 - width;
	write_number(instruction->target, width, result);
	tap_a32_set_float_status(status);
}

static void read_status(const struct tap_a32_step *step)
{
	const unsigned long flags = 0xf0000000;
	struct pt_regs *regs = step->regs;

	if (step->instruction->target == TAP_A32_NONE)
		tap_a32_status(regs) =
			(tap_a32_status(regs) & ~flags) | (tap_a32_float_status() & flags);
	else
		tap_a32_core_registers(regs)[step->instruction->target] = tap_a32_float_status();
}

/* `block` is what has been loaded, or is to be stored. */
static void work_on_registers(const struct tap_a32_step *step, u32 *block)
{
	const struct tap_a32_instruction *instruction = step->instruction;
	const u8 core[] = { instruction->first, instruction->second };
	unsigned width = instruction->width, size = width * sizeof(*block);
	u32 *words = tap_a32_float_words(), *target = words + instruction->target;

	switch (instruction->operation) {
	case TAP_A32_FLOAT_LOAD:
		memcpy(target, block, size);
		break;
	case TAP_A32_FLOAT_STORE:
		memcpy(block, target, size);
		break;
	case TAP_A32_FLOAT_FROM_CORE:
		for (unsigned i = 0; i < width && i < ARRAY_SIZE(core); i++)
			target[i] = tap_a32_get(step, core[i]);
		break;
	case TAP_A32_FLOAT_TO_CORE:
		for (unsigned i = 0; i < width && i < ARRAY_SIZE(core); i++)
			tap_a32_core_registers(step->regs)[core[i]] = target[i];
		break;
	case TAP_A32_FLOAT_READ_STATUS:
		read_status(step);
		break;
	case TAP_A32_FLOAT_CONSTANT:
		for (unsigned i = 0; i < width; i++)
			target[i] = i == width - 1 || (instruction->flags & TAP_A32_REPEATS)
					    ? instruction->immediate
					    : 0;
		break;
	case TAP_A32_FLOAT_ARITHMETIC:
		calculate(instruction);
		break;
	default:
		memmove(target, words + instruction->first, size);
		if (instruction->operation == TAP_A32_FLOAT_ABSOLUTE)
			target[width - 1] &= ~(1U << 31);
		if (instruction->operation == TAP_A32_FLOAT_NEGATE)
			target[width - 1] ^= 1U << 31;
	}
}

static void run(struct tap_a32_step *step)
{
	const struct tap_a32_instruction *instruction = step->instruction;
	u32 base = tap_a32_base(step), block[LONGEST_BLOCK];
	u32 moved = instruction->flags & TAP_A32_SUBTRACTS ? base - instruction->immediate
							   : base + instruction->immediate;
	u32 address = instruction->flags & TAP_A32_MOVES_FIRST ? moved : base;
	unsigned size = instruction->width * sizeof(*block);
	tap_neon_room room;

	if (!tap_a32_has_float_unit()) {
		step->outcome = TAP_A32_UNDEFINED;
		return;
	}
	if (instruction->operation == TAP_A32_FLOAT_LOAD &&
	    !tap_a32_load(step, address, block, size))
		return;
	tap_neon_begin(&room);
	work_on_registers(step, block);
	tap_neon_end(&room);
	if (instruction->operation == TAP_A32_FLOAT_STORE &&
	    !tap_a32_store(step, address, block, size))
		return;
	if (instruction->flags & TAP_A32_WRITES_BACK)
		tap_a32_core_registers(step->regs)[instruction->first] = moved;
}

const struct tap_a32_float_unit tap_a32_float_unit = { run };
