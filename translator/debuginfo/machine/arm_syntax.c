// SPDX-License-Identifier: GPL-2.0-or-later
/* Mnemonics, registers, numbers and addresses in ARM's unified assembler language. */
#include "debuginfo/machine/arm_syntax.h"

#include <ctype.h>
#include <stdlib.h>

#include "common/text.h"

bool arm_read_mnemonic(struct arm_reader *reader, const char *name, bool may_set_flags)
{
	static const char conditions[] = "eqnehslomiplvsvchilsgeltgtle";
	const char *rest = reader->assembly->mnemonic;
	size_t condition = TAP_A32_ALWAYS;

	if (!text_starts_with(rest, name))
		return false;
	rest += strlen(name);

	bool sets_flags = may_set_flags && *rest == 's';

	rest += sets_flags;
	for (size_t i = 0; i < TAP_A32_ALWAYS && condition == TAP_A32_ALWAYS; i++)
		if (strncmp(rest, conditions + 2 * i, 2) == 0)
			condition = i;
	rest += condition == TAP_A32_ALWAYS ? 0 : 2;
	if (*rest && *rest != '.')
		return false;
	reader->types = rest + (*rest == '.');
	reader->instruction->condition = condition;
	reader->instruction->flags |= sets_flags ? TAP_A32_SETS_FLAGS : 0;
	return true;
}

static void move_to(struct arm_reader *reader, const char *end)
{
	reader->at = end + strspn(end, ", ");
}

bool arm_accept(struct arm_reader *reader, const char *text)
{
	if (!text_starts_with(reader->at, text))
		return false;
	move_to(reader, reader->at + strlen(text));
	return true;
}

void arm_expect(struct arm_reader *reader, const char *text)
{
	reader->has_failed |= !arm_accept(reader, text);
}

static bool accept_numbered(struct arm_reader *reader, char letter, uint8_t *number)
{
	char *end;

	if (reader->at[0] != letter || !isdigit((unsigned char)reader->at[1]))
		return false;
	*number = strtoul(reader->at + 1, &end, 10);
	move_to(reader, end);
	return true;
}

bool arm_accept_register(struct arm_reader *reader, uint8_t *number)
{
	static const char *const from_r9[] = { "sb", "sl", "fp", "ip", "sp", "lr", "pc" };

	for (size_t i = 0; i < ARRAY_LENGTH(from_r9); i++) {
		if (text_starts_with(reader->at, from_r9[i]) &&
		    !isalpha((unsigned char)reader->at[2])) {
			*number = 9 + i;
			return arm_accept(reader, from_r9[i]);
		}
	}
	return accept_numbered(reader, 'r', number);
}

bool arm_accept_float_register(struct arm_reader *reader, uint8_t *word, uint8_t *width)
{
	for (unsigned i = 0; i < 3; i++) {
		if (accept_numbered(reader, "sdq"[i], word)) {
			*width = 1 << i;
			*word <<= i;
			return true;
		}
	}
	return false;
}

uint8_t arm_register(struct arm_reader *reader)
{
	uint8_t number = 0;

	reader->has_failed |= !arm_accept_register(reader, &number);
	return number;
}

uint32_t arm_number(struct arm_reader *reader)
{
	char *end;

	arm_accept(reader, "#");

	uint32_t number = strtoull(reader->at, &end, 0);

	reader->has_failed |= end == reader->at;
	move_to(reader, end);
	return number;
}

static void read_shift(struct arm_reader *reader)
{
	static const char *const names[] = { "lsl", "lsr", "asr", "ror", "rrx" };
	struct tap_a32_instruction *instruction = reader->instruction;

	for (size_t i = 0; i < ARRAY_LENGTH(names); i++) {
		if (!arm_accept(reader, names[i]))
			continue;
		instruction->shift = i;
		if (arm_accept_register(reader, &instruction->third))
			instruction->flags |= TAP_A32_SHIFTS_BY_THIRD;
		else if (i != TAP_A32_RRX)
			instruction->amount = arm_number(reader);
	}
}

void arm_read_operand(struct arm_reader *reader)
{
	struct tap_a32_instruction *instruction = reader->instruction;

	if (arm_accept_register(reader, &instruction->second)) {
		read_shift(reader);
		return;
	}
	instruction->immediate = arm_number(reader);

	/*
	 * An ARM immediate that could have been encoded more simply is written with its rotation.
	 */
	if (*reader->at == '#') {
		unsigned rotation = arm_number(reader) % 32;

		instruction->immediate = instruction->immediate >> rotation |
					 instruction->immediate << (-rotation % 32);
	}
}

static void read_offset(struct arm_reader *reader)
{
	if (arm_accept(reader, "-"))
		reader->instruction->flags |= TAP_A32_SUBTRACTS;
	arm_read_operand(reader);
}

void arm_read_address(struct arm_reader *reader)
{
	struct tap_a32_instruction *instruction = reader->instruction;

	arm_expect(reader, "[");
	instruction->first = arm_register(reader);
	if (*reader->at != ']')
		read_offset(reader);
	arm_expect(reader, "]");
	if (arm_accept(reader, "!")) {
		instruction->flags |= TAP_A32_MOVES_FIRST | TAP_A32_WRITES_BACK;
	} else if (*reader->at) {
		instruction->flags |= TAP_A32_WRITES_BACK;
		read_offset(reader);
	} else {
		instruction->flags |= TAP_A32_MOVES_FIRST;
	}
}
