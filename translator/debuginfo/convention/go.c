// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Go's internal ABI. Each scalar of a value takes a register of its own. A value for which there
 * are too few, or that holds a longer array than one element, goes on the stack whole. Results
 * start with the first register again, and on the stack they follow the arguments.
 *
 * Go's DWARF leaves out a parameter that is named `_`. So arguments are never placed by these
 * rules, and results on the stack only if everything adds up to the size that Go's own table gives.
 */
#include "debuginfo/convention/rules.h"

static bool pass_value(struct cursor *cursor, const struct ctype *type, uint64_t offset,
		       struct passing *passing)
{
	struct shape shape = type_shape(cursor->arena, type);
	unsigned word = cursor->arch->word_size;
	size_t count_before = passing->parts.count;
	struct cursor trial = *cursor;
	bool fits = !shape.has_long_array && type->size;

	if (!shape.is_known)
		return false;
	VEC_EACH(scalar, &shape.scalars) {
		if (scalar->is_float && cursor->calls->argument_register_count &&
		    !cursor->calls->float_register)
			return false;
		fits = fits && (scalar->is_float ? pass_in_floats(&trial, offset + scalar->offset,
								  scalar->size, 1, passing)
						 : pass_in_words(&trial, offset + scalar->offset,
								 scalar->size, passing));
	}
	if (fits) {
		*cursor = trial;
		return true;
	}
	passing->parts.count = count_before;
	cursor->stack_offset =
		round_up(cursor->stack_offset, shape.alignment < word ? shape.alignment : word);
	VEC_PUSH(cursor->arena, &passing->parts,
		 (struct passed_part){ offset, type->size, ON_STACK,
				       (cursor->calls->stack_arguments_offset ?: (int)word) +
					       (int64_t)cursor->stack_offset });
	cursor->stack_offset += type->size;
	return true;
}

struct call_plan plan_for_go(struct cursor cursor, const struct prototype *prototype,
			     int64_t arguments_size)
{
	const ctype_member_vec *tuple =
		prototype->results.count > 1 ? ctype_members(prototype->result) : NULL;
	struct call_plan plan = { .knows_result = true };
	unsigned word = cursor.arch->word_size;
	uint64_t spill_room = 0;
	bool adds_up = true;

	VEC_EACH(parameter, &prototype->parameters) {
		struct passing passing = { 0 };

		adds_up &= pass_value(&cursor, parameter->type, 0, &passing);
		if (passing.parts.count && passing.parts.items->number != ON_STACK)
			spill_room = round_up(spill_room,
					      type_shape(cursor.arena, parameter->type).alignment) +
				     parameter->type->size;
	}
	cursor.next_register = cursor.used_singles = 0;
	cursor.stack_offset = round_up(cursor.stack_offset, word);
	for (size_t i = 0; i < prototype->results.count; i++)
		plan.knows_result &=
			pass_value(&cursor, prototype->results.items[i].type,
				   tuple ? tuple->items[i].bit_offset / 8 : 0, &plan.result);
	adds_up &= round_up(cursor.stack_offset, word) + round_up(spill_room, word) ==
		   round_up((uint64_t)arguments_size, word);
	VEC_EACH(part, &plan.result.parts)
		plan.knows_result &= part->number != ON_STACK || (adds_up && arguments_size > 0);
	return plan;
}
