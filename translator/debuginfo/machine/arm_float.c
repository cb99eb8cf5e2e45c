// SPDX-License-Identifier: GPL-2.0-or-later
/* Decodes the floating-point instructions that compilers use, and NEON's plain moves. */
#include <stdlib.h>

#include "common/text.h"
#include "debuginfo/machine/arm_syntax.h"

static uint8_t float_register(struct arm_reader *reader, uint8_t *width)
{
	uint8_t word = 0;

	reader->has_failed |= !arm_accept_float_register(reader, &word, width);
	return word;
}

/* NEON uses the same names for work on several numbers at once. */
static void expect_one_number(struct arm_reader *reader)
{
	uint8_t width = reader->instruction->width;

	reader->has_failed |= width > 2 || !text_equal(reader->types, width == 1 ? "f32" : "f64");
}

static void read_transfer(struct arm_reader *reader)
{
	struct tap_a32_instruction *instruction = reader->instruction;

	instruction->target = float_register(reader, &instruction->width);
	arm_read_address(reader);
	reader->has_failed |= *reader->types;
}

/* A block is moved as one long register, and its length is the step of the base. */
static void read_list(struct arm_reader *reader)
{
	struct tap_a32_instruction *instruction = reader->instruction;
	uint8_t word, width;

	if (!arm_accept_register(reader, &instruction->first))
		instruction->first = TAP_A32_SP;
	if (arm_accept(reader, "!"))
		instruction->flags |= TAP_A32_WRITES_BACK;
	arm_expect(reader, "{");
	instruction->target = float_register(reader, &instruction->width);
	while (arm_accept_float_register(reader, &word, &width))
		instruction->width += width;
	arm_expect(reader, "}");
	instruction->immediate = 4 * instruction->width;
	reader->has_failed |= instruction->width > 32;
}

static void read_constant(struct arm_reader *reader)
{
	struct tap_a32_instruction *instruction = reader->instruction;
	char *end;

	instruction->operation = TAP_A32_FLOAT_CONSTANT;
	if (*reader->types == 'i') {
		bool is_zero = text_equal(reader->at + strspn(reader->at, "#0x"), "");

		instruction->flags |= TAP_A32_REPEATS;
		instruction->immediate = arm_number(reader);
		reader->has_failed |= !is_zero && !text_equal(reader->types, "i32");
		return;
	}

	/*
	 * Such a constant has five significant bits, so the seven digits that are printed are
	 * exact.
	 */
	double value = strtod(reader->at + 1, &end);
	float narrow = (float)value;
	uint64_t bits;

	reader->at = end;
	memcpy(&bits, &value, sizeof(bits));
	instruction->immediate = bits >> 32;
	if (instruction->width == 1)
		memcpy(&instruction->immediate, &narrow, sizeof(narrow));
	expect_one_number(reader);
}

/* One register, two single ones in a row, or half of a double one. */
static void read_moved_words(struct arm_reader *reader)
{
	struct tap_a32_instruction *instruction = reader->instruction;
	uint8_t word, width;

	instruction->target = float_register(reader, &instruction->width);
	if (arm_accept(reader, "[")) {
		instruction->target += arm_number(reader);
		instruction->width = 1;
		arm_expect(reader, "]");
		reader->has_failed |= !text_equal(reader->types, "32");
	} else if (!*reader->types && arm_accept_float_register(reader, &word, &width)) {
		instruction->width++;
	}
}

static void read_move(struct arm_reader *reader)
{
	struct tap_a32_instruction *instruction = reader->instruction;
	bool is_to_core = arm_accept_register(reader, &instruction->first);

	if (is_to_core)
		arm_accept_register(reader, &instruction->second);
	read_moved_words(reader);
	if (!is_to_core && *reader->at == '#') {
		read_constant(reader);
		return;
	}
	if (arm_accept_float_register(reader, &instruction->first, &instruction->width))
		return;
	if (!is_to_core) {
		instruction->first = arm_register(reader);
		arm_accept_register(reader, &instruction->second);
	}
	instruction->operation = is_to_core ? TAP_A32_FLOAT_TO_CORE : TAP_A32_FLOAT_FROM_CORE;
	reader->has_failed |= instruction->width != 1 + (instruction->second != TAP_A32_NONE) ||
			      instruction->first == TAP_A32_PC || instruction->second == TAP_A32_PC;
}

/* NEON copies a register by or-ing it with itself. */
static void read_or(struct arm_reader *reader)
{
	struct tap_a32_instruction *instruction = reader->instruction;

	instruction->target = float_register(reader, &instruction->width);
	instruction->first = float_register(reader, &instruction->width);
	reader->has_failed |= float_register(reader, &instruction->width) != instruction->first;
}

static void read_status(struct arm_reader *reader)
{
	if (!arm_accept(reader, "apsr_nzcv") && !arm_accept(reader, "APSR_nzcv"))
		reader->instruction->target = arm_register(reader);
	arm_expect(reader, "fpscr");
}

static void read_arithmetic(struct arm_reader *reader)
{
	struct tap_a32_instruction *instruction = reader->instruction;

	instruction->target = float_register(reader, &instruction->width);
	instruction->first = float_register(reader, &instruction->width);
	instruction->second =
		*reader->at ? float_register(reader, &instruction->width) : TAP_A32_NO_FLOAT;
	expect_one_number(reader);
}

static void read_comparison(struct arm_reader *reader)
{
	struct tap_a32_instruction *instruction = reader->instruction;

	instruction->target = TAP_A32_NO_FLOAT;
	instruction->first = float_register(reader, &instruction->width);
	instruction->second = arm_accept(reader, "#0")
				      ? TAP_A32_NO_FLOAT
				      : float_register(reader, &instruction->width);
	expect_one_number(reader);
}

/* `width` is that of the floating-point side; between two such, of the source. */
static void read_conversion(struct arm_reader *reader)
{
	static const struct {
		const char *types;
		enum tap_a32_arithmetic arithmetic;
	} kinds[] = {
		{ "f64.f32", TAP_A32_TO_OTHER_WIDTH }, { "f32.f64", TAP_A32_TO_OTHER_WIDTH },
		{ "f[36]?.s32", TAP_A32_FROM_SIGNED }, { "f[36]?.u32", TAP_A32_FROM_UNSIGNED },
		{ "s32.f[36]?", TAP_A32_TO_SIGNED },   { "u32.f[36]?", TAP_A32_TO_UNSIGNED },
	};
	struct tap_a32_instruction *instruction = reader->instruction;
	uint8_t target_width = 0, source_width = 0;
	size_t kind = 0;

	instruction->target = float_register(reader, &target_width);
	instruction->first = float_register(reader, &source_width);
	instruction->second = TAP_A32_NO_FLOAT;
	while (kind < ARRAY_LENGTH(kinds) && !text_matches(kinds[kind].types, reader->types))
		kind++;
	if (kind == ARRAY_LENGTH(kinds) ||
	    target_width + source_width != (strstr(reader->types, "64") ? 3 : 2)) {
		reader->has_failed = true;
		return;
	}
	instruction->immediate = kinds[kind].arithmetic;
	instruction->width = instruction->immediate == TAP_A32_TO_OTHER_WIDTH
				     ? source_width
				     : target_width + source_width - 1;
}

enum {
	ADDS = TAP_A32_ACCUMULATES,
	BELOW = TAP_A32_MOVES_FIRST | TAP_A32_SUBTRACTS,
};

static const struct form {
	const char *name;
	void (*read)(struct arm_reader *reader);
	uint8_t operation, arithmetic;
	uint16_t flags;
} forms[] = {
	{ "vldr", read_transfer, TAP_A32_FLOAT_LOAD, 0, 0 },
	{ "vstr", read_transfer, TAP_A32_FLOAT_STORE, 0, 0 },
	{ "vpush", read_list, TAP_A32_FLOAT_STORE, 0, BELOW | TAP_A32_WRITES_BACK },
	{ "vpop", read_list, TAP_A32_FLOAT_LOAD, 0, TAP_A32_WRITES_BACK },
	{ "vldmia", read_list, TAP_A32_FLOAT_LOAD, 0, 0 },
	{ "vldmdb", read_list, TAP_A32_FLOAT_LOAD, 0, BELOW },
	{ "vstmia", read_list, TAP_A32_FLOAT_STORE, 0, 0 },
	{ "vstmdb", read_list, TAP_A32_FLOAT_STORE, 0, BELOW },
	{ "vmov", read_move, TAP_A32_FLOAT_COPY, 0, 0 },
	{ "vorr", read_or, TAP_A32_FLOAT_COPY, 0, 0 },
	{ "vmrs", read_status, TAP_A32_FLOAT_READ_STATUS, 0, 0 },
	{ "vabs", read_arithmetic, TAP_A32_FLOAT_ABSOLUTE, 0, 0 },
	{ "vneg", read_arithmetic, TAP_A32_FLOAT_NEGATE, 0, 0 },
	{ "vadd", read_arithmetic, TAP_A32_FLOAT_ARITHMETIC, TAP_A32_SUM, 0 },
	{ "vsub", read_arithmetic, TAP_A32_FLOAT_ARITHMETIC, TAP_A32_DIFFERENCE, 0 },
	{ "vdiv", read_arithmetic, TAP_A32_FLOAT_ARITHMETIC, TAP_A32_QUOTIENT, 0 },
	{ "vsqrt", read_arithmetic, TAP_A32_FLOAT_ARITHMETIC, TAP_A32_ROOT, 0 },
	{ "vmul", read_arithmetic, TAP_A32_FLOAT_ARITHMETIC, TAP_A32_PRODUCT, 0 },
	{ "vnmul", read_arithmetic, TAP_A32_FLOAT_ARITHMETIC, TAP_A32_PRODUCT, TAP_A32_SUBTRACTS },
	{ "vmla", read_arithmetic, TAP_A32_FLOAT_ARITHMETIC, TAP_A32_PRODUCT, ADDS },
	{ "vmls", read_arithmetic, TAP_A32_FLOAT_ARITHMETIC, TAP_A32_PRODUCT,
	  ADDS | TAP_A32_SUBTRACTS },
	{ "vnmls", read_arithmetic, TAP_A32_FLOAT_ARITHMETIC, TAP_A32_PRODUCT,
	  ADDS | TAP_A32_NEGATES },
	{ "vnmla", read_arithmetic, TAP_A32_FLOAT_ARITHMETIC, TAP_A32_PRODUCT,
	  ADDS | TAP_A32_NEGATES | TAP_A32_SUBTRACTS },
	{ "vcmp", read_comparison, TAP_A32_FLOAT_ARITHMETIC, TAP_A32_COMPARISON, 0 },
	{ "vcmpe", read_comparison, TAP_A32_FLOAT_ARITHMETIC, TAP_A32_SIGNALLING_COMPARISON, 0 },
	{ "vcvt", read_conversion, TAP_A32_FLOAT_ARITHMETIC, 0, 0 },
};

bool arm_read_float_instruction(struct arm_reader *reader)
{
	struct tap_a32_instruction *instruction = reader->instruction;

	for (const struct form *form = forms; form < forms + ARRAY_LENGTH(forms); form++) {
		if (!arm_read_mnemonic(reader, form->name, false))
			continue;
		instruction->operation = form->operation;
		instruction->immediate = form->arithmetic;
		instruction->flags |= form->flags;
		form->read(reader);
		return true;
	}
	return false;
}
