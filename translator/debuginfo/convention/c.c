// SPDX-License-Identifier: GPL-2.0-or-later
/* The processor supplements' rules for C, and the Itanium ABI's additions for C++. */
#include "debuginfo/convention/rules.h"

enum {
	EIGHTBYTE = 8,
	MOST_FLOAT_MEMBERS = 4,
};

struct aggregate {
	uint64_t size;
	struct shape shape;
};

enum outcome {
	NOT_KNOWN,
	IN_REGISTERS,
	IN_MEMORY
};

/* Each eight bytes go to a floating-point register if they hold nothing else. All go, or none. */
static enum outcome by_eightbytes(struct cursor *cursor, const struct aggregate *value,
				  struct passing *passing)
{
	struct cursor trial = *cursor;

	if (value->size > 2 * (uint64_t)EIGHTBYTE || value->shape.is_misaligned)
		return IN_MEMORY;
	for (uint64_t start = 0; start < value->size; start += EIGHTBYTE) {
		uint64_t size = value->size - start < EIGHTBYTE ? value->size - start : EIGHTBYTE;
		bool has_float = false, has_integer = false;

		VEC_EACH(scalar, &value->shape.scalars)
			if (scalar->offset < start + size && scalar->offset + scalar->size > start)
				*(scalar->is_float ? &has_float : &has_integer) = true;
		if (!has_float && !has_integer)
			return NOT_KNOWN;
		if (!(has_integer ? pass_in_words(&trial, start, size, passing)
				  : pass_in_floats(&trial, start, size, 1, passing))) {
			passing->parts.count = 0;
			return IN_MEMORY;
		}
	}
	*cursor = trial;
	return IN_REGISTERS;
}

/* ARM's "homogeneous aggregate" of a few equal floating-point numbers: their count, or 0. */
static unsigned float_member_count(const struct cursor *cursor, const struct aggregate *value)
{
	const struct shape *shape = &value->shape;

	if (!cursor->has_float_registers || !shape->scalars.count)
		return 0;

	uint64_t size = shape->scalars.items->size, count = value->size / size;
	unsigned covered = 0;

	if (count > MOST_FLOAT_MEMBERS)
		return 0;
	VEC_EACH(scalar, &shape->scalars) {
		if (!scalar->is_float || scalar->size != size)
			return 0;
		covered |= 1U << scalar->offset / size % (MOST_FLOAT_MEMBERS + 1);
	}
	return covered == (1U << count) - 1 && count * size == value->size ? (unsigned)count : 0;
}

static bool pass_address(struct cursor *cursor, struct passing *passing)
{
	passing->is_indirect = true;
	return pass_scalar(cursor, (struct scalar){ .size = cursor->arch->word_size }, passing);
}

/* On 32-bit ARM a struct may be split over the last registers and an empty stack. */
static bool pass_by_aapcs(struct cursor *cursor, const struct aggregate *value,
			  struct passing *passing)
{
	const struct calling_convention *calls = cursor->calls;
	unsigned floats = float_member_count(cursor, value), word = cursor->arch->word_size;
	uint64_t in_registers = 0;

	if (floats) {
		if (pass_in_floats(cursor, 0, value->size / floats, floats, passing))
			return true;
		cursor->used_singles = ~0U;
	} else if (calls->rules == PASSING_AAPCS64 && value->size > 2 * (uint64_t)word) {
		return pass_address(cursor, passing);
	} else {
		if (value->shape.alignment > word)
			cursor->next_register += cursor->next_register % 2;
		if (pass_in_words(cursor, 0, value->size, passing))
			return true;
		if (calls->rules == PASSING_AAPCS32 && !cursor->stack_offset)
			in_registers =
				(uint64_t)(calls->argument_register_count - cursor->next_register) *
				word;
		pass_in_words(cursor, 0, in_registers, passing);
		cursor->next_register = calls->argument_register_count;
	}
	pass_on_stack(cursor, in_registers, value->size - in_registers, value->shape.alignment,
		      passing);
	return true;
}

/* What all conventions agree on: a struct of integers that fits a word, or on most of them two. */
static bool is_passed_as_words(const struct cursor *cursor, const struct aggregate *value)
{
	const struct arch *arch = cursor->arch;
	bool takes_two = arch->word_size == 8 && !arch->elf.small_structs_by_reference;

	VEC_EACH(scalar, &value->shape.scalars)
		if (scalar->is_float)
			return false;
	if (arch->elf.small_structs_by_reference && (value->size & (value->size - 1)))
		return false;
	return value->shape.scalars.count && value->size <= (uint64_t)arch->word_size << takes_two;
}

/*
 * On 32-bit machines, GCC and clang disagree about an empty class, and about the alignment that a
 * base class brings. Packing hides an alignment too.
 */
static bool is_in_doubt(const struct cursor *cursor, const struct aggregate *value)
{
	if (cursor->arch->word_size == 4 && !value->shape.scalars.count && !cursor->is_gcc)
		return true;
	return !value->shape.is_known ||
	       (cursor->calls->aligns_pairs && value->shape.alignment > cursor->arch->word_size &&
		(value->shape.is_misaligned || value->size % value->shape.alignment ||
		 (value->shape.has_base && !cursor->is_gcc)));
}

static bool pass_aggregate(struct cursor *cursor, const struct aggregate *value,
			   struct passing *passing)
{
	enum outcome outcome = IN_MEMORY;

	if (is_in_doubt(cursor, value))
		return false;
	switch (cursor->calls->rules) {
	case PASSING_WORDS_ONLY:
		if (!is_passed_as_words(cursor, value))
			return false;
		if (pass_in_words(cursor, 0, value->size, passing))
			return true;
		if (cursor->next_register < cursor->calls->argument_register_count)
			return false;
		break;
	case PASSING_BY_EIGHTBYTES:
		outcome = value->shape.scalars.count ? by_eightbytes(cursor, value, passing)
						     : IN_REGISTERS;
		break;
	case PASSING_ON_STACK:
		break;
	case PASSING_AAPCS32:
	case PASSING_AAPCS64:
		return pass_by_aapcs(cursor, value, passing);
	}
	if (outcome == IN_MEMORY)
		pass_on_stack(cursor, 0, value->size, cursor->arch->word_size, passing);
	return outcome != NOT_KNOWN;
}

static struct aggregate aggregate_of(const struct cursor *cursor, const struct ctype *type)
{
	return (struct aggregate){ ctype_definition(type)->size, type_shape(cursor->arena, type) };
}

static struct scalar scalar_of(const struct ctype *type)
{
	return (struct scalar){ 0, type->size, type->kind == CTYPE_FLOAT };
}

static bool pass_parameter(struct cursor *cursor, const struct ctype *type, struct passing *passing)
{
	if (!is_aggregate(type))
		return ctype_is_scalar(type) && !type->is_exotic &&
		       pass_scalar(cursor, scalar_of(type), passing);

	enum class_passing class_passing = ctype_class_passing(type);
	struct aggregate value = aggregate_of(cursor, type);

	if (class_passing == CLASS_BY_REFERENCE)
		return pass_address(cursor, passing);
	return class_passing == CLASS_BY_VALUE && pass_aggregate(cursor, &value, passing);
}

static enum outcome return_aggregate(struct cursor *results, const struct aggregate *value,
				     struct passing *passing)
{
	enum passing_rules rules = results->calls->rules;
	unsigned floats = float_member_count(results, value);
	uint64_t most = (uint64_t)results->arch->word_size << (rules != PASSING_AAPCS32);

	if (results->arch->elf.returns_structs_in_memory)
		return value->shape.scalars.count || !value->shape.is_known ? IN_MEMORY : NOT_KNOWN;
	if (!value->shape.is_known)
		return NOT_KNOWN;
	if (rules == PASSING_BY_EIGHTBYTES)
		return value->shape.scalars.count ? by_eightbytes(results, value, passing)
						  : IN_REGISTERS;
	if (rules == PASSING_WORDS_ONLY && !is_passed_as_words(results, value))
		return NOT_KNOWN;
	if (floats ? pass_in_floats(results, 0, value->size / floats, floats, passing)
		   : value->size <= most && pass_in_words(results, 0, value->size, passing))
		return IN_REGISTERS;
	return IN_MEMORY;
}

/* False if it is not even known whether there is a hidden parameter. */
static bool plan_result(struct cursor *cursor, const struct ctype *type, struct call_plan *plan)
{
	struct cursor results = result_cursor(cursor);

	/* Of the unusual numbers, only those of more than two words may be returned in memory. */
	if (type->is_exotic)
		return cursor->arch->word_size == 8 && type->size && type->size <= 16 &&
		       cursor->calls->rules != PASSING_WORDS_ONLY;
	if (!is_aggregate(type)) {
		plan->knows_result = ctype_is_scalar(type) &&
				     return_scalar(&results, scalar_of(type), &plan->result);
		return true;
	}

	enum class_passing class_passing = ctype_class_passing(type);
	struct aggregate value = aggregate_of(cursor, type);
	enum outcome outcome = class_passing == CLASS_BY_VALUE
				       ? return_aggregate(&results, &value, &plan->result)
			       : class_passing == CLASS_BY_REFERENCE ? IN_MEMORY
								     : NOT_KNOWN;

	if (outcome == IN_MEMORY)
		return_in_memory(cursor, &plan->result);
	plan->result.is_constructed = class_passing == CLASS_BY_REFERENCE;
	plan->knows_result = outcome != NOT_KNOWN;
	return plan->knows_result;
}

struct call_plan plan_for_c(struct cursor cursor, const struct prototype *prototype)
{
	struct call_plan plan = { 0 };

	if (prototype->is_variadic && cursor.calls->rules == PASSING_AAPCS32)
		cursor.has_float_registers = false;

	/* i386's kernel passes arguments in registers, but never those of such a function. */
	if (prototype->is_variadic && !cursor.arch->user_calls->argument_register_count)
		cursor.next_register = cursor.calls->argument_register_count;
	if (!plan_result(&cursor, prototype->result, &plan))
		return plan;
	VEC_EACH(parameter, &prototype->parameters) {
		const struct ctype *type = parameter->type;
		struct passing passing = { 0 };

		/* Without a prototype, it arrives as a `double`. */
		if ((prototype->promotes && type->kind == CTYPE_FLOAT && type->size < 8) ||
		    !pass_parameter(&cursor, type, &passing))
			break;
		VEC_PUSH(cursor.arena, &plan.parameters, passing);
	}
	return plan;
}
