// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Rust has no stated convention. What every rustc has done is to pass a number or a thin pointer as
 * C does, a pair of those as two, and a large result through memory. DWARF does not show whether a
 * function is `extern "C"`, so wherever C or another rustc would differ, the code must prove it.
 */
#include "debuginfo/convention/rules.h"

static bool is_plain(const struct shape *shape, size_t scalars)
{
	return shape->is_known && !shape->has_array && !shape->has_union && !shape->is_misaligned &&
	       shape->scalars.count == scalars;
}

/* Tuples, slices and other wide pointers cannot be passed to C. */
static bool is_rusts_own(const struct ctype *type)
{
	Dwarf_Die *die = ctype_die(type);
	const char *name = die ? dwarf_diename(die) : NULL;

	return !is_aggregate(type) || (name && *name && strchr("(&*", *name));
}

/* rustc orders a struct's members as it likes, and passes them as they lie in memory. */
static struct scalar in_memory_order(const struct shape *shape, size_t index)
{
	const struct scalar *scalars = shape->scalars.items;

	return scalars[shape->scalars.count == 2 && scalars[1].offset < scalars[0].offset ? !index
											  : index];
}

static bool return_scalars(struct cursor *results, const struct shape *shape,
			   struct passing *passing)
{
	for (size_t i = 0; i < shape->scalars.count; i++) {
		struct scalar scalar = in_memory_order(shape, i);

		if ((shape->scalars.count > 1 && scalar.size > results->arch->word_size) ||
		    !return_scalar(results, scalar, passing))
			return false;
		passing->needs_proof |=
			scalar.is_float && !results->arch->user_calls->float_argument_count;
	}
	return true;
}

static bool is_same_passing(const struct passing *left, const struct passing *right)
{
	bool is_same =
		left->is_indirect == right->is_indirect && left->parts.count == right->parts.count;

	for (size_t i = 0; is_same && i < left->parts.count; i++)
		is_same = left->parts.items[i].number == right->parts.items[i].number &&
			  left->parts.items[i].offset == right->parts.items[i].offset;
	return is_same;
}

/* False if it is not known whether there is a hidden parameter. */
static bool plan_result(struct cursor *cursor, const struct ctype *type, struct call_plan *plan)
{
	struct call_plan in_c = plan_for_c(*cursor, &(struct prototype){ .result = type });
	struct cursor results = result_cursor(cursor);
	struct shape shape = type_shape(cursor->arena, type);
	uint64_t word = cursor->arch->word_size;

	if (!type->size)
		return true;
	if (is_plain(&shape, 1) || is_plain(&shape, 2)) {
		plan->knows_result = return_scalars(&results, &shape, &plan->result);
	} else if (shape.is_known && !shape.has_union && type->size <= 2 * word) {
		plan->knows_result = pass_in_words(&results, 0, type->size, &plan->result);
		plan->result.needs_proof = type->size > word;
		if (type->size > word)
			return_in_memory(cursor, &plan->other_result);
		plan->other_result.needs_proof = true;
	} else if (type->size > (shape.is_known && !shape.has_union ? 2 * word : 32)) {
		return_in_memory(cursor, &plan->result);
		plan->knows_result = true;
	}
	if (!is_rusts_own(type) && in_c.knows_result &&
	    !is_same_passing(&plan->result, &in_c.result))
		plan->result.needs_proof = true;
	return plan->knows_result && (!is_aggregate(type) || !plan->result.needs_proof);
}

struct call_plan plan_for_rust(struct cursor cursor, const struct prototype *prototype)
{
	struct call_plan plan = { 0 };

	if (!plan_result(&cursor, prototype->result, &plan))
		return plan;
	VEC_EACH(parameter, &prototype->parameters) {
		struct shape shape = type_shape(cursor.arena, parameter->type);
		struct passing passing = { 0 };

		if (!is_rusts_own(parameter->type) || !is_plain(&shape, shape.scalars.count) ||
		    shape.scalars.count > 2)
			break;
		for (size_t i = 0; i < shape.scalars.count; i++)
			if (!pass_scalar(&cursor, in_memory_order(&shape, i), &passing))
				return plan;
		VEC_PUSH(cursor.arena, &plan.parameters, passing);
	}
	return plan;
}
