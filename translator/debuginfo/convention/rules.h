// SPDX-License-Identifier: GPL-2.0-or-later
/* What the rules of the languages share. */
#pragma once

#include "debuginfo/convention/convention.h"

struct scalar {
	uint64_t offset, size;
	bool is_float;
};

/* A type as the numbers and pointers that it is made of, in the order of their declaration. */
struct shape {
	VEC(struct scalar) scalars; /* of a long array, only the first few elements */
	unsigned alignment;
	bool is_known; /* it has nothing that conventions treat apart */
	bool is_misaligned;
	bool has_base, has_array, has_long_array,
		has_union; /* a long one has more than one element */
};

/* shape.c */
struct shape type_shape(struct arena *arena, const struct ctype *type);

static inline bool is_aggregate(const struct ctype *type)
{
	return type->kind == CTYPE_STRUCT || type->kind == CTYPE_UNION || type->kind == CTYPE_ARRAY;
}

/* The registers and the stack that a call has used up so far. */
struct cursor {
	struct arena *arena;
	const struct arch *arch;
	const struct calling_convention *calls;
	bool has_float_registers;
	bool is_gcc;

	unsigned next_register;
	unsigned used_singles; /* a bit for each floating-point register, or each half of one */
	uint64_t stack_offset;
};

static inline uint64_t round_up(uint64_t number, uint64_t step)
{
	return (number + step - 1) / step * step;
}

/* cursor.c. A cursor over the registers in which results come back. */
struct cursor result_cursor(const struct cursor *arguments);

/* Each adds parts to `passing`. Those that need registers return false if too few are left. */
bool pass_in_words(struct cursor *cursor, uint64_t offset, uint64_t size, struct passing *passing);
bool pass_in_floats(struct cursor *cursor, uint64_t offset, uint64_t size, unsigned count,
		    struct passing *passing);
void pass_on_stack(struct cursor *cursor, uint64_t offset, uint64_t size, unsigned alignment,
		   struct passing *passing);

/* Wherever C puts such a number. False if that is not known. */
bool pass_scalar(struct cursor *cursor, struct scalar scalar, struct passing *passing);
bool return_scalar(struct cursor *results, struct scalar scalar, struct passing *passing);

/* The hidden parameter for a result in memory. */
void return_in_memory(struct cursor *cursor, struct passing *passing);

/* One for each language. C's serve C++ too. */
struct call_plan plan_for_c(struct cursor cursor, const struct prototype *prototype);
struct call_plan plan_for_rust(struct cursor cursor, const struct prototype *prototype);
struct call_plan plan_for_go(struct cursor cursor, const struct prototype *prototype,
			     int64_t arguments_size);
