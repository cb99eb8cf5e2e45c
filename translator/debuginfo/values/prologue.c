// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A list of locations is true wherever it says. A single location is meant for the function's body,
 * and at the first instruction its frame has been neither made nor filled.
 */
#include "debuginfo/code/points.h"
#include "debuginfo/dwarf/producer.h"
#include "debuginfo/values/locations.h"

static bool single_location(Dwarf_Die *die, unsigned name, Dwarf_Op **ops, size_t *count)
{
	Dwarf_Attribute attribute;

	return die_location(die, name, &attribute) &&
	       dwarf_getlocation(&attribute, ops, count) == 0 && *count;
}

bool is_argument_register(const struct arch *arch, int number)
{
	const struct calling_convention *calls = arch->user_calls;

	for (unsigned i = 0; i < calls->argument_register_count; i++)
		if (calls->argument_registers[i] == number)
			return true;
	return false;
}

bool variable_awaits_prologue(const struct code_point *point, Dwarf_Die *variable)
{
	Dwarf_Op *ops;
	size_t count;

	if (!point->is_entry || point->is_inlined ||
	    dwarf_tag(variable) != DW_TAG_formal_parameter ||
	    !single_location(variable, DW_AT_location, &ops, &count))
		return false;
	for (size_t i = 0; i < count; i++)
		if (ops[i].atom == DW_OP_fbreg || ops[i].atom == DW_OP_call_frame_cfa ||
		    (ops[i].atom >= DW_OP_breg0 && ops[i].atom <= DW_OP_breg31 &&
		     !is_argument_register(point->image->arch, ops[i].atom - DW_OP_breg0)))
			return true;
	return false;
}

static bool has_no_frame(struct dwarf_file *file, const struct code_point *function,
			 const struct frame_rule *at_entry)
{
	enum {
		STEP = 2
	};
	struct frame_rule rule;

	for (uint64_t at = 0; function->symbol && at < function->symbol->size; at += STEP)
		if (frame_rule_at(file, function->scope->pc + at, &rule) &&
		    (rule.number != at_entry->number || rule.offset != at_entry->offset))
			return false;
	return function->symbol != NULL;
}

/* The frame as it is where a location holds. */
struct later_frame {
	const struct code_point *function;
	struct frame_rule at_entry, there;
	bool is_made; /* LLVM may make it later, on the only path that needs it */
};

/* Where an operation points, from the stack pointer at the entry. */
static bool read_slot(const struct later_frame *frame, const Dwarf_Op *op, int64_t *offset)
{
	int number = op->atom - DW_OP_breg0;
	Dwarf_Op *base;
	size_t count;

	*offset = (int64_t)op->number + frame->at_entry.offset;
	if (op->atom == DW_OP_call_frame_cfa)
		return true;
	if (op->atom == DW_OP_fbreg) {
		if (!single_location(&frame->function->scope->frame, DW_AT_frame_base, &base,
				     &count) ||
		    count != 1)
			return false;
		if (base->atom == DW_OP_call_frame_cfa)
			return true;
		number = base->atom - DW_OP_reg0;
	}
	*offset -= frame->there.offset;
	return frame->is_made && number == frame->there.number;
}

/* A function on 32-bit ARM joins a struct's halves by pushing its registers below the rest. */
static bool add_part(const struct code_point *point, struct passed_part part,
		     struct passing *passing)
{
	const struct calling_convention *calls = point->image->arch->user_calls;
	struct arena *arena = image_state(point->image)->arena;
	int64_t word = point->image->arch->word_size, count = calls->argument_register_count;

	while (calls->rules == PASSING_AAPCS32 && part.stack_offset < 0 &&
	       part.stack_offset % word == 0 && part.stack_offset >= -count * word &&
	       part.stack_offset + (int64_t)part.size > 0 &&
	       (!part.offset || passing->parts.count) && !passing->is_indirect) {
		VEC_PUSH(arena, &passing->parts,
			 (struct passed_part){
				 part.offset, word,
				 calls->argument_registers[count + part.stack_offset / word], 0 });
		part = (struct passed_part){ part.offset + word, part.size - word, ON_STACK,
					     part.stack_offset + word };
	}
	VEC_PUSH(arena, &passing->parts, part);

	/* Below that is the function's own frame, or room into which it may store its registers. */
	return part.stack_offset >= calls->stack_arguments_offset;
}

static bool read_parts(const struct later_frame *frame, const Dwarf_Op *ops, size_t count,
		       uint64_t size, struct passing *passing)
{
	struct passed_part part = { .size = size, .number = ON_STACK };

	*passing = (struct passing){ .is_indirect = count == 2 && ops[1].atom == DW_OP_deref };
	if (count == 1 || passing->is_indirect)
		return read_slot(frame, ops, &part.stack_offset) &&
		       add_part(frame->function, part, passing);
	for (size_t i = 0; i < count; i++, part.offset += part.size) {
		bool has_place = ops[i].atom != DW_OP_piece;

		if (has_place && (!read_slot(frame, &ops[i], &part.stack_offset) || ++i == count ||
				  ops[i].atom != DW_OP_piece))
			return false;
		part.size = ops[i].number;
		if (has_place && !add_part(frame->function, part, passing))
			return false;
	}
	return passing->parts.count > 0;
}

bool variable_is_on_callers_stack(const struct code_point *point, Dwarf_Die *variable,
				  struct passing *passing)
{
	struct dwarf_file *file = image_state(point->image)->dwarf;
	struct later_frame frame = { .function = point };
	Dwarf_Addr base, start, end;
	Dwarf_Attribute location;
	Dwarf_Op *ops;
	size_t count;

	if (!die_location(variable, DW_AT_location, &location) ||
	    dwarf_getlocations(&location, 0, &base, &start, &end, &ops, &count) <= 0 || !count ||
	    !frame_rule_at(file, point->scope->pc, &frame.at_entry))
		return false;

	bool is_single = end == (Dwarf_Addr)-1;

	/*
	 * Go's lists start at the entry, and what they say there has been judged already. GCC puts
	 * the parts of a struct that a clone takes apart in slots where they never were.
	 */
	if (!is_single && (die_language(variable) == LANGUAGE_GO || point->is_clone))
		return false;
	frame.is_made =
		frame_rule_at(file, is_single ? function_body_start(point) : start, &frame.there) &&
		(!is_single || frame.there.number != frame.at_entry.number ||
		 frame.there.offset != frame.at_entry.offset ||
		 has_no_frame(file, point, &frame.at_entry));
	return read_parts(&frame, ops, count, dwarf_type_of(file, variable)->size, passing);
}
