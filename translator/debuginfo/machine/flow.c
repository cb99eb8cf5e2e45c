// SPDX-License-Identifier: GPL-2.0-or-later
/* Tells branches, calls and returns apart: on ARM by what they do, and elsewhere by their names. */
#include "debuginfo/machine/flow.h"

#include <stdlib.h>

#include "common/text.h"
#include "debuginfo/elf/program.h"
#include "debuginfo/machine/arm.h"

/* 0 unless the last operand is a plain number. */
static uint64_t last_number(const char *operands)
{
	const char *comma = strrchr(operands, ',');
	const char *start = comma ? comma + 1 : operands;
	char *end;
	uint64_t number = strtoull(start + strspn(start, " #"), &end, 0);

	return *end ? 0 : number;
}

static struct flow flow_by_name(const struct arch_flow *names, const struct assembly *assembly)
{
	const char *text = assembly->text;
	uint64_t number = last_number(assembly->operands);

	if (text_matches_any(names->returns, text))
		return (struct flow){ .kind = FLOW_RETURN, .popped = number };
	if (text_matches_any(names->stops, text))
		return (struct flow){ .kind = FLOW_STOP };
	if (text_matches_any(names->unclear, text))
		return (struct flow){ .kind = FLOW_UNKNOWN };
	if (text_matches_any(names->calls, text))
		return (struct flow){ .kind = FLOW_CALL, .may_go_on = true, .target = number };

	bool is_jump = text_matches_any(names->jumps, text);

	if (is_jump || text_matches_any(names->branches, text))
		return (struct flow){ .kind = number ? FLOW_JUMP : FLOW_UNKNOWN,
				      .may_go_on = !is_jump,
				      .target = number };
	return (struct flow){ .kind = text_matches_any(names->padding, text) ? FLOW_PADDING
									     : FLOW_PLAIN,
			      .may_go_on = true };
}

static bool copies_link_register(const struct tap_a32_instruction *instruction)
{
	if (instruction->operation == TAP_A32_ADD) /* as Go has it */
		return instruction->first == TAP_A32_LR && instruction->second == TAP_A32_NONE &&
		       !instruction->immediate;
	return instruction->operation == TAP_A32_MOV && instruction->second == TAP_A32_LR &&
	       !instruction->amount && !(instruction->flags & TAP_A32_SHIFTS_BY_THIRD);
}

static bool is_arm_padding(const struct tap_a32_instruction *instruction)
{
	return instruction->operation == TAP_A32_NOTHING || !instruction->encoding ||
	       instruction->encoding == TAP_A32_OLD_ARM_NOP ||
	       instruction->encoding == TAP_A32_OLD_THUMB_NOP;
}

static enum flow_kind arm_flow_kind(const struct tap_a32_instruction *instruction)
{
	bool pops = instruction->first == TAP_A32_SP && (instruction->flags & TAP_A32_WRITES_BACK);

	if (instruction->flags & TAP_A32_LINKS)
		return FLOW_CALL;
	switch (instruction->operation) {
	case TAP_A32_BRANCH:
		return FLOW_JUMP;
	case TAP_A32_BRANCH_TO_REGISTER:
		return instruction->first == TAP_A32_LR ? FLOW_RETURN : FLOW_UNKNOWN;
	case TAP_A32_BRANCH_BY_TABLE:
		return instruction->first == TAP_A32_PC ? FLOW_TABLE : FLOW_UNKNOWN;
	case TAP_A32_LOAD_MANY:
		if (instruction->immediate >> TAP_A32_PC)
			return pops ? FLOW_RETURN : FLOW_UNKNOWN;
		return FLOW_PLAIN;
	}
	if (instruction->target != TAP_A32_PC || tap_a32_is_float(instruction) ||
	    instruction->operation == TAP_A32_STORE)
		return is_arm_padding(instruction) ? FLOW_PADDING : FLOW_PLAIN;
	return pops || copies_link_register(instruction) ? FLOW_RETURN : FLOW_UNKNOWN;
}

static struct flow arm_flow(const struct tap_a32_instruction *instruction, uint64_t address)
{
	struct flow flow = { .kind = arm_flow_kind(instruction), .emulation = instruction };

	flow.may_go_on = flow.kind <= FLOW_CALL || instruction->condition != TAP_A32_ALWAYS;
	if (instruction->operation == TAP_A32_BRANCH) {
		flow.target = arm_branch_target(instruction, address);
		flow.may_go_on |= instruction->first != TAP_A32_NONE;
	}
	if (instruction->operation == TAP_A32_IF_THEN)
		flow.makes_conditional = arm_block_length(instruction);
	return flow;
}

struct flow flow_of(struct image *image, const struct assembly *assembly)
{
	const struct arch_flow *names = &image->arch->flow;

	if (names->doubtful_prefix && (assembly->encoding & 0xff) == names->doubtful_prefix)
		return (struct flow){ .kind = FLOW_UNKNOWN };

	const struct tap_a32_instruction *emulation =
		image->arch->elf.has_thumb ? arm_emulation(image, assembly) : NULL;
	struct flow flow =
		emulation ? arm_flow(emulation, assembly->address) : flow_by_name(names, assembly);

	flow.size = assembly->size;
	return flow;
}

struct flow flow_at(struct image *program, uint64_t address, bool is_thumb)
{
	struct assembly assembly;
	uint64_t word;

	if (disassemble(program, (struct image_address){ .offset = address }, is_thumb, &assembly))
		return flow_of(program, &assembly);

	/* Go pads with zeroes, even where they are no instruction. */
	return program_read(program, address, 4, &word) && !word
		       ? (struct flow){ .kind = FLOW_STOP, .size = 4 }
		       : (struct flow){ .kind = FLOW_UNKNOWN };
}

bool may_start_instruction(struct image *image, struct image_address known, bool is_thumb,
			   uint64_t offset)
{
	struct assembly assembly;

	while (known.offset < offset) {
		if (!disassemble(image, known, is_thumb, &assembly) ||
		    !flow_of(image, &assembly).size)
			return true;
		known.offset += assembly.size;
	}
	return known.offset == offset;
}
