// SPDX-License-Identifier: GPL-2.0-or-later
/* Turns an ARM or Thumb instruction into the operation that the runtime carries out. */
#include "common/text.h"
#include "debuginfo/machine/arm.h"
#include "debuginfo/machine/arm_syntax.h"
#include "debuginfo/machine/state.h"

struct form {
	const char *name;
	void (*read)(struct arm_reader *reader);
	uint8_t operation;
	uint8_t detail; /* the instruction's `width`, or for a shift its kind */
	uint16_t flags;
	bool may_set_flags;
};

static bool is_thumb(const struct arm_reader *reader)
{
	return reader->assembly->is_thumb;
}

/*
 * Only an immediate that was made by rotating changes the carry, and the text does not show that.
 */
static void note_carry(struct arm_reader *reader)
{
	struct tap_a32_instruction *instruction = reader->instruction;
	bool is_rotated = is_thumb(reader)
				  ? instruction->size == 4 && (instruction->encoding & 0x40000400)
				  : instruction->encoding & 0xf00;

	if (instruction->second == TAP_A32_NONE && is_rotated)
		instruction->flags |= TAP_A32_IMMEDIATE_CARRIES;
}

/* With two operands, the target is the first source too. */
static void read_binary(struct arm_reader *reader)
{
	struct tap_a32_instruction *instruction = reader->instruction;

	instruction->first = instruction->target = arm_register(reader);

	const char *second = reader->at;

	if (arm_accept_register(reader, &instruction->first) && !*reader->at) {
		instruction->first = instruction->target;
		reader->at = second;
	}
	arm_read_operand(reader);
	note_carry(reader);
}

static void read_move(struct arm_reader *reader)
{
	reader->instruction->target = arm_register(reader);
	arm_read_operand(reader);
	note_carry(reader);
}

static void read_comparison(struct arm_reader *reader)
{
	reader->instruction->first = arm_register(reader);
	arm_read_operand(reader);
	note_carry(reader);
}

static void read_shift(struct arm_reader *reader)
{
	struct tap_a32_instruction *instruction = reader->instruction;

	instruction->shift = instruction->width;
	if (instruction->shift == TAP_A32_RRX) {
		read_move(reader);
		return;
	}
	read_binary(reader);
	if (instruction->second == TAP_A32_NONE)
		instruction->amount = instruction->immediate;
	else
		instruction->flags |= TAP_A32_SHIFTS_BY_THIRD;
	instruction->third = instruction->second;
	instruction->second = instruction->first;
	instruction->first = TAP_A32_NONE;
}

static void read_adr(struct arm_reader *reader)
{
	read_move(reader);
	reader->instruction->first = TAP_A32_PC;
}

static void read_movt(struct arm_reader *reader)
{
	read_move(reader);
	reader->instruction->amount = 16;
}

static void read_multiply(struct arm_reader *reader)
{
	struct tap_a32_instruction *instruction = reader->instruction;

	instruction->target = arm_register(reader);
	if (instruction->operation == TAP_A32_MULTIPLY_LONG)
		instruction->third = arm_register(reader);
	instruction->first = arm_register(reader);
	instruction->second = arm_register(reader);
	if (*reader->at)
		instruction->third = arm_register(reader);
	instruction->amount = instruction->width;
}

static void read_extend(struct arm_reader *reader)
{
	struct tap_a32_instruction *instruction = reader->instruction;

	instruction->target = arm_register(reader);
	if (instruction->flags & TAP_A32_ACCUMULATES)
		instruction->first = arm_register(reader);
	arm_read_operand(reader);
}

static void read_bit_field(struct arm_reader *reader)
{
	struct tap_a32_instruction *instruction = reader->instruction;

	instruction->target = arm_register(reader);
	arm_accept_register(reader, &instruction->second);
	instruction->amount = arm_number(reader);
	instruction->width = arm_number(reader);
	reader->has_failed |= !instruction->width || instruction->amount + instruction->width > 32;
}

static void read_transfer(struct arm_reader *reader)
{
	struct tap_a32_instruction *instruction = reader->instruction;

	instruction->target = arm_register(reader);
	if (instruction->width == 8)
		instruction->third = arm_register(reader);
	arm_read_address(reader);
}

static void read_list(struct arm_reader *reader)
{
	struct tap_a32_instruction *instruction = reader->instruction;
	uint8_t number;

	if (!arm_accept_register(reader, &instruction->first))
		instruction->first = TAP_A32_SP;
	if (arm_accept(reader, "!"))
		instruction->flags |= TAP_A32_WRITES_BACK;
	arm_expect(reader, "{");
	while (arm_accept_register(reader, &number))
		instruction->immediate |= 1U << number;
	arm_expect(reader, "}");
}

static void read_branch(struct arm_reader *reader)
{
	struct tap_a32_instruction *instruction = reader->instruction;
	uint32_t pc = reader->assembly->address + (is_thumb(reader) ? 4 : 8);

	if (arm_accept_register(reader, &instruction->first) && !*reader->at) {
		instruction->operation = TAP_A32_BRANCH_TO_REGISTER;
		return;
	}
	instruction->immediate =
		arm_number(reader) - (instruction->flags & TAP_A32_EXCHANGES ? pc & ~3U : pc);
}

static void read_thread_pointer(struct arm_reader *reader)
{
	arm_expect(reader, "p15, #0");
	reader->instruction->target = arm_register(reader);
	arm_expect(reader, "c13, c0, #3");
	reader->has_failed |= reader->instruction->target == TAP_A32_PC;
}

static void skip_operands(struct arm_reader *reader)
{
	reader->at = "";
}

#define BINARY(name, operation)                                               \
	{                                                                     \
		name, read_binary, TAP_A32_##operation, .may_set_flags = true \
	}
#define SHIFT(name, kind)                                                            \
	{                                                                            \
		name, read_shift, TAP_A32_MOV, TAP_A32_##kind, .may_set_flags = true \
	}
#define FORM(name, read, operation, detail, flags)                    \
	{                                                             \
		name, read, TAP_A32_##operation, detail, flags, false \
	}

enum {
	SIGNED = TAP_A32_SIGNED,
	ADDS = TAP_A32_ACCUMULATES,
	BEFORE = TAP_A32_MOVES_FIRST,
	DOWN = TAP_A32_SUBTRACTS,
};

static const struct form forms[] = {
	{ "mov", read_move, TAP_A32_MOV, .may_set_flags = true },
	{ "mvn", read_move, TAP_A32_MVN, .may_set_flags = true },
	BINARY("add", ADD),
	BINARY("sub", SUB),
	BINARY("adc", ADC),
	BINARY("sbc", SBC),
	BINARY("rsb", RSB),
	BINARY("rsc", RSC),
	BINARY("and", AND),
	BINARY("eor", EOR),
	BINARY("orr", ORR),
	BINARY("orn", ORN),
	BINARY("bic", BIC),
	SHIFT("lsl", LSL),
	SHIFT("lsr", LSR),
	SHIFT("asr", ASR),
	SHIFT("ror", ROR),
	SHIFT("rrx", RRX),
	FORM("addw", read_binary, ADD, 0, 0),
	FORM("subw", read_binary, SUB, 0, 0),
	FORM("adr", read_adr, ADD, 0, 0),
	FORM("movw", read_move, MOV, 0, 0),
	FORM("movt", read_movt, INSERT, 16, 0),
	FORM("cmp", read_comparison, SUB, 0, TAP_A32_SETS_FLAGS),
	FORM("cmn", read_comparison, ADD, 0, TAP_A32_SETS_FLAGS),
	FORM("tst", read_comparison, AND, 0, TAP_A32_SETS_FLAGS),
	FORM("teq", read_comparison, EOR, 0, TAP_A32_SETS_FLAGS),

	FORM("ldr", read_transfer, LOAD, 4, 0),
	FORM("ldrb", read_transfer, LOAD, 1, 0),
	FORM("ldrh", read_transfer, LOAD, 2, 0),
	FORM("ldrsb", read_transfer, LOAD, 1, SIGNED),
	FORM("ldrsh", read_transfer, LOAD, 2, SIGNED),
	FORM("ldrd", read_transfer, LOAD, 8, 0),
	FORM("str", read_transfer, STORE, 4, 0),
	FORM("strb", read_transfer, STORE, 1, 0),
	FORM("strh", read_transfer, STORE, 2, 0),
	FORM("strd", read_transfer, STORE, 8, 0),
	FORM("push", read_list, STORE_MANY, 0, BEFORE | DOWN | TAP_A32_WRITES_BACK),
	FORM("pop", read_list, LOAD_MANY, 0, TAP_A32_WRITES_BACK),
	FORM("ldm", read_list, LOAD_MANY, 0, 0),
	FORM("ldmib", read_list, LOAD_MANY, 0, BEFORE),
	FORM("ldmda", read_list, LOAD_MANY, 0, DOWN),
	FORM("ldmdb", read_list, LOAD_MANY, 0, BEFORE | DOWN),
	FORM("stm", read_list, STORE_MANY, 0, 0),
	FORM("stmib", read_list, STORE_MANY, 0, BEFORE),
	FORM("stmda", read_list, STORE_MANY, 0, DOWN),
	FORM("stmdb", read_list, STORE_MANY, 0, BEFORE | DOWN),

	FORM("b", read_branch, BRANCH, 0, 0),
	FORM("bl", read_branch, BRANCH, 0, TAP_A32_LINKS),
	FORM("blx", read_branch, BRANCH, 0, TAP_A32_LINKS | TAP_A32_EXCHANGES),
	FORM("bx", read_branch, BRANCH, 0, 0),
	FORM("cbz", read_branch, BRANCH, 0, 0),
	FORM("cbnz", read_branch, BRANCH, 0, TAP_A32_NEGATES),
	FORM("tbb", arm_read_address, BRANCH_BY_TABLE, 1, 0),
	FORM("tbh", arm_read_address, BRANCH_BY_TABLE, 2, 0),

	{ "mul", read_multiply, TAP_A32_MULTIPLY, .may_set_flags = true },
	{ "mla", read_multiply, TAP_A32_MULTIPLY, .may_set_flags = true },
	FORM("mls", read_multiply, MULTIPLY, 0, DOWN),
	FORM("umull", read_multiply, MULTIPLY_LONG, 0, 0),
	FORM("smull", read_multiply, MULTIPLY_LONG, 0, SIGNED),
	FORM("umlal", read_multiply, MULTIPLY_LONG, 0, ADDS),
	FORM("smlal", read_multiply, MULTIPLY_LONG, 0, SIGNED | ADDS),
	FORM("smulbb", read_multiply, MULTIPLY_HALVES, 0, 0),
	FORM("smultb", read_multiply, MULTIPLY_HALVES, 1, 0),
	FORM("smulbt", read_multiply, MULTIPLY_HALVES, 2, 0),
	FORM("smultt", read_multiply, MULTIPLY_HALVES, 3, 0),
	FORM("smlabb", read_multiply, MULTIPLY_HALVES, 0, 0),
	FORM("smlatb", read_multiply, MULTIPLY_HALVES, 1, 0),
	FORM("smlabt", read_multiply, MULTIPLY_HALVES, 2, 0),
	FORM("smlatt", read_multiply, MULTIPLY_HALVES, 3, 0),
	FORM("udiv", read_multiply, DIVIDE, 0, 0),
	FORM("sdiv", read_multiply, DIVIDE, 0, SIGNED),

	FORM("uxtb", read_extend, EXTRACT, 8, 0),
	FORM("uxth", read_extend, EXTRACT, 16, 0),
	FORM("sxtb", read_extend, EXTRACT, 8, SIGNED),
	FORM("sxth", read_extend, EXTRACT, 16, SIGNED),
	FORM("uxtab", read_extend, EXTRACT, 8, ADDS),
	FORM("uxtah", read_extend, EXTRACT, 16, ADDS),
	FORM("sxtab", read_extend, EXTRACT, 8, SIGNED | ADDS),
	FORM("sxtah", read_extend, EXTRACT, 16, SIGNED | ADDS),
	FORM("ubfx", read_bit_field, EXTRACT, 0, 0),
	FORM("sbfx", read_bit_field, EXTRACT, 0, SIGNED),
	FORM("bfi", read_bit_field, INSERT, 0, 0),
	FORM("bfc", read_bit_field, INSERT, 0, 0),
	FORM("clz", read_extend, COUNT_ZEROS, 0, 0),
	FORM("rbit", read_extend, REVERSE_BITS, 0, 0),
	FORM("rev", read_extend, REVERSE_BYTES, 32, 0),
	FORM("rev16", read_extend, REVERSE_BYTES, 16, 0),
	FORM("revsh", read_extend, REVERSE_BYTES, 16, SIGNED),

	FORM("mrc", read_thread_pointer, READ_THREAD_POINTER, 0, 0),
	FORM("dmb", skip_operands, BARRIER, 0, 0),
	FORM("dsb", skip_operands, BARRIER, 0, 0),
	FORM("isb", skip_operands, BARRIER, 0, 0),
	FORM("nop", skip_operands, NOTHING, 0, 0),
	FORM("yield", skip_operands, NOTHING, 0, 0),
	FORM("pld", skip_operands, NOTHING, 0, 0),
	FORM("pldw", skip_operands, NOTHING, 0, 0),
	FORM("pli", skip_operands, NOTHING, 0, 0),
};

static bool read_instruction(struct arm_reader *reader)
{
	struct tap_a32_instruction *instruction = reader->instruction;

	if (is_thumb(reader) && text_starts_with(reader->assembly->mnemonic, "it")) {
		instruction->operation = TAP_A32_IF_THEN;
		instruction->immediate = instruction->encoding & 0xff;
		skip_operands(reader);
		return true;
	}
	for (const struct form *form = forms; form < forms + ARRAY_LENGTH(forms); form++) {
		if (!arm_read_mnemonic(reader, form->name, form->may_set_flags))
			continue;
		if (form->may_set_flags && instruction->size == 2)
			instruction->flags |= TAP_A32_QUIET_IN_IT;
		instruction->operation = form->operation;
		instruction->width = form->detail;
		instruction->flags |= form->flags;
		form->read(reader);
		return true;
	}
	return arm_read_float_instruction(reader);
}

/*
 * Setting both pc and the flags returns from an exception, and few other writes of pc are defined.
 */
static bool is_predictable(const struct tap_a32_instruction *instruction)
{
	if ((instruction->flags & TAP_A32_WRITES_BACK) && instruction->first == TAP_A32_PC)
		return false;
	if (tap_a32_is_float(instruction))
		return true;
	if (instruction->third == TAP_A32_PC)
		return false;
	if (instruction->target != TAP_A32_PC)
		return true;
	if (instruction->operation == TAP_A32_LOAD || instruction->operation == TAP_A32_STORE)
		return instruction->width == 4;
	return instruction->operation <= TAP_A32_RSC && !(instruction->flags & TAP_A32_SETS_FLAGS);
}

const struct tap_a32_instruction *arm_emulation(struct image *image,
						const struct assembly *assembly)
{
	struct arena *arena = image_state(image)->arena;
	struct map *known = &machine_code_of(image)->emulations;
	uint64_t key = (uint64_t)assembly->encoding << 1 | assembly->is_thumb;
	const struct tap_a32_instruction *found = number_map_get(known, key);

	if (found)
		return found;

	struct tap_a32_instruction instruction = {
		.encoding = assembly->encoding,
		.flags = assembly->is_thumb ? TAP_A32_THUMB : 0,
		.size = assembly->size,
		.condition = TAP_A32_ALWAYS,
		.target = TAP_A32_NONE,
		.first = TAP_A32_NONE,
		.second = TAP_A32_NONE,
		.third = TAP_A32_NONE,
	};
	struct arm_reader reader = { assembly, assembly->operands, "", false, &instruction };

	if (!read_instruction(&reader) || reader.has_failed || *reader.at ||
	    !is_predictable(&instruction))
		return NULL;
	found = arena_copy(arena, &instruction, sizeof(instruction));
	number_map_put(arena, known, key, found);
	return found;
}
