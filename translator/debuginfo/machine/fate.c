// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Follows a register through a few instructions, by their text. What is not understood ends a path.
 */
#include <ctype.h>

#include "common/text.h"
#include "debuginfo/machine/callers.h"
#include "debuginfo/machine/flow.h"

enum {
	MOST_STEPS = 200
};

struct mentions {
	bool is_first; /* it is the first operand itself, and not part of an address there */
	unsigned others;
	bool is_alone; /* nothing else is named */
};

static struct mentions mentions_of(const struct arch *arch, const char *operands, int number)
{
	struct mentions mentions = { .is_alone = true };

	for (const char *at = operands; *at;) {
		size_t length = 0;

		while (isalnum((unsigned char)at[length]))
			length++;
		if (length && arch_register_named(arch, at, length) != number)
			mentions.is_alone = false;
		else if (length && at == operands)
			mentions.is_first = true;
		else if (length)
			mentions.others++;
		at += length ?: 1;
	}
	return mentions;
}

/* False if the instruction leaves the register alone. */
static bool decides_fate(const struct image *image, const struct assembly *assembly, int number,
			 enum register_fate *fate)
{
	/* With one register throughout, these give the same whatever it held. */
	static const char *const clearing[] = {
		"*xor*", "eor*", "sub*", "sb[bc]*", "pcmpeq*", NULL
	};
	const struct arch *arch = image->arch;
	const struct float_bank *bank = arch_float_bank(arch, (uint64_t)number);
	struct mentions mentions = mentions_of(arch, assembly->operands, number);

	/* x86 multiplies and divides in the registers for results, without naming them. */
	bool is_result = number == arch->user_calls->return_register ||
			 number == arch->user_calls->return_register_second;

	if (bank && bank->is_stack) {
		*fate = text_matches("f*ld*", assembly->mnemonic) ? FATE_UNKNOWN : FATE_READ;
		return *assembly->mnemonic == 'f';
	}
	if (number == arch->user_calls->return_register &&
	    text_matches_any(arch->flow.widens_result, assembly->text))
		*fate = FATE_READ;
	else if (text_matches_any(arch->flow.writes_more, assembly->text) &&
		 (mentions.is_first || mentions.others ||
		  (is_result && !text_equal(assembly->mnemonic, "push") &&
		   arch->elf.link_register < 0)))
		*fate = FATE_UNKNOWN;
	else if (mentions.others && mentions.is_alone &&
		 text_matches_any(clearing, assembly->mnemonic))
		*fate = FATE_OVERWRITTEN;
	else if (mentions.others || mentions.is_first)
		*fate = mentions.others || text_matches_any(arch->flow.reads_first, assembly->text)
				? FATE_READ
				: FATE_OVERWRITTEN;
	else
		return false;
	return true;
}

static enum register_fate follow(struct image *image, struct image_address at, bool is_thumb,
				 int number, unsigned *steps)
{
	const struct symbol *function = image_symbol_at(image, at);
	enum register_fate so_far = FATE_OVERWRITTEN, fate = FATE_UNKNOWN;
	struct assembly assembly;

	while (++*steps < MOST_STEPS && disassemble(image, at, is_thumb, &assembly)) {
		struct flow flow = flow_of(image, &assembly);

		if (flow.kind != FLOW_PADDING && decides_fate(image, &assembly, number, &fate))
			break;
		fate = flow.kind == FLOW_RETURN ? FATE_RETURNED : FATE_UNKNOWN;
		at.offset += flow.size;

		/* A call of the next instruction only fetches its address. */
		if (flow.kind <= FLOW_PADDING ||
		    (flow.kind == FLOW_CALL && flow.target == at.offset))
			continue;

		struct image_address target = { at.section, flow.target };

		if (flow.kind != FLOW_JUMP || image_symbol_at(image, target) != function)
			break;
		if (!flow.may_go_on) {
			at = target;
			continue;
		}

		/*
		 * Each way gets half of the steps that are left, so that a loop cannot use them
		 * all.
		 */
		unsigned own_steps = (*steps + MOST_STEPS) / 2;
		enum register_fate other = follow(image, target, is_thumb, number, &own_steps);

		*steps = (*steps + MOST_STEPS) / 2;
		so_far = other > so_far ? other : so_far;
	}
	return fate > so_far ? fate : so_far;
}

enum register_fate register_fate(struct image *image, struct image_address from, bool is_thumb,
				 int number)
{
	return follow(image, from, is_thumb, number, &(unsigned){ 0 });
}

bool function_may_write(struct image *image, const struct symbol *function, int number)
{
	const struct float_bank *bank = arch_float_bank(image->arch, (uint64_t)number);
	struct image_address at = function->address;
	struct assembly assembly;

	/* Nothing is ever kept on that stack across a call. */
	if (bank && bank->is_stack)
		return true;
	for (; at.offset - function->address.offset < function->size &&
	       disassemble(image, at, function->is_thumb, &assembly);
	     at.offset += assembly.size) {
		struct flow flow = flow_of(image, &assembly);
		struct mentions mentions = mentions_of(image->arch, assembly.operands, number);

		if (flow.kind == FLOW_CALL ||
		    (mentions.is_first &&
		     !text_matches_any(image->arch->flow.reads_first, assembly.text)) ||
		    (mentions.others && text_matches("ld*[[]*", assembly.text) &&
		     text_matches_any(image->arch->flow.writes_more, assembly.text)))
			return true;
	}
	return false;
}

bool code_before_may_write(const struct code_point *point, int number)
{
	struct symbol so_far = *point->symbol;

	so_far.size = point->address.offset - so_far.address.offset;
	return function_may_write(point->image, &so_far, number);
}
