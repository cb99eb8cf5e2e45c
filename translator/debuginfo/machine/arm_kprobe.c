// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * ARM's kernel takes no kprobe on a barrier, a coprocessor's instruction and a few others, and many
 * inlined functions begin with one. None of them branches, so a probe can go on the next
 * instruction that takes one. If the copy has none, the one just after it serves, unless a branch
 * leads there.
 */
#include "common/text.h"
#include "debuginfo/code/points.h"
#include "debuginfo/machine/arm.h"

enum {
	FURTHEST_MOVE = 64 /* bytes */
};

static bool is_refused(const struct assembly *assembly)
{
	static const char *const refused[] = {
		"d[ms]b*", "isb*",  "clrex",	  "ldrex*",    "strex*",    "m[cr][cr]*", "msr*",
		"cps*",	   "svc*",  "[hs][vm]c*", "udf*",      "bkpt*",	    "v*",	  "ldc*",
		"stc*",	   "ldrt*", "strt*",	  "ldr[bh]t*", "str[bh]t*", "ldrs[bh]t*", "setend",
		"csdb",	   "hint*", "swp*",	  NULL,
	};

	return text_matches_any(refused, assembly->mnemonic);
}

/* A jump through a table may lead anywhere. */
static bool may_branch_to(struct image *image, const struct symbol *function, uint64_t first,
			  uint64_t last)
{
	struct image_address at = function->address;
	struct assembly assembly;

	while (at.offset < function->address.offset + function->size) {
		bool is_known = disassemble(image, at, function->is_thumb, &assembly);
		const struct tap_a32_instruction *instruction =
			is_known ? arm_emulation(image, &assembly) : NULL;

		if (instruction && instruction->operation == TAP_A32_BRANCH &&
		    !(instruction->flags & TAP_A32_LINKS) &&
		    arm_branch_target(instruction, at.offset) - first <= last - first)
			return true;
		if (instruction && instruction->first == TAP_A32_PC &&
		    (instruction->target == TAP_A32_PC ||
		     instruction->operation == TAP_A32_BRANCH_BY_TABLE))
			return true;
		at.offset += is_known ? assembly.size : 4;
	}
	return false;
}

/* A kprobe stays silent if its instruction's condition fails, so those are passed over too. */
static bool find_next(const struct code_point *copy, struct image_address *at,
		      bool *keeps_registers)
{
	bool is_thumb = copy->symbol->is_thumb;
	unsigned conditional = 0;
	struct assembly assembly;

	for (; at->offset - copy->address.offset <= FURTHEST_MOVE &&
	       disassemble(copy->image, *at, is_thumb, &assembly);
	     at->offset += assembly.size) {
		const struct tap_a32_instruction *instruction =
			arm_emulation(copy->image, &assembly);
		bool is_first = at->offset == copy->address.offset;

		if (!is_refused(&assembly) &&
		    !arm_is_in_exclusive_sequence(copy->image, *at, is_thumb) &&
		    (is_first ||
		     (!conditional && (!instruction || instruction->condition == TAP_A32_ALWAYS))))
			return true;
		if (instruction && instruction->operation >= TAP_A32_BRANCH &&
		    instruction->operation <= TAP_A32_BRANCH_BY_TABLE)
			return false;
		conditional -= conditional > 0;
		if (instruction && instruction->operation == TAP_A32_IF_THEN)
			conditional = arm_block_length(instruction);
		*keeps_registers &= text_matches("[di][ms]b*", assembly.mnemonic) ||
				    text_starts_with(assembly.mnemonic, "mcr");
	}
	return at->offset == copy->address.offset;
}

bool code_point_fit_kprobe(struct code_point *copy)
{
	struct image_address at = copy->address;
	bool keeps_registers = true;
	struct code_point moved;

	if (!copy->image->arch->elf.has_thumb || !copy->is_inlined || !copy->symbol)
		return true;
	if (!find_next(copy, &at, &keeps_registers))
		return false;
	if (at.offset == copy->address.offset)
		return true;
	if (may_branch_to(copy->image, copy->symbol, copy->address.offset + 1, at.offset) ||
	    !point_moved(copy, copy->scope->pc + (at.offset - copy->address.offset), &moved))
		return false;

	/* DWARF describes a copy's variables best at its start. */
	if (keeps_registers) {
		*moved.scope = *copy->scope;
		moved.is_start = copy->is_start;
	}
	*copy = moved;
	return true;
}
