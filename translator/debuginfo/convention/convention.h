// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Where a function's caller puts its arguments and finds its result. A plan comes from the rules of
 * the function's language and architecture. It stops at the first type that they are not known to
 * cover, since that one may move all that follow.
 */
#pragma once

#include "debuginfo/types/reader.h"
#include "debuginfo/values/scope.h"

enum {
	ON_STACK = -1
};

struct passed_part {
	uint64_t offset, size; /* within the value */
	int number; /* of a register, or ON_STACK */
	int64_t stack_offset; /* from the stack pointer at the function's first instruction */
};

struct passing {
	VEC(struct passed_part) parts; /* none for an empty class */
	bool is_indirect; /* the one part is the value's address, as the function receives it */
	/* a class that is built in place, so that its address is never dropped */
	bool is_constructed;
	bool needs_proof; /* this is only one of the ways that the compiler may have chosen */
};

struct call_plan {
	VEC(struct passing) parameters; /* from the first, as far as they are known */
	struct passing result;
	struct passing
		other_result; /* to be tried if that cannot be proven; it may have no parts */
	bool knows_result;
};

/* plan.c. The second takes the prototype's word for it that no parameter is left out. */
struct call_plan call_plan(const struct code_point *function, const struct prototype *prototype);
struct call_plan call_plan_by_rules(const struct code_point *function,
				    const struct prototype *prototype);

/*
 * At the function's first instruction, and just after its last. False if a register is not to be
 * had.
 */
bool parameter_place(const struct image *image, const struct frame *frame,
		     const struct passing *passing, const struct ctype *type, struct place *place);
bool result_place(const struct code_point *function, const struct frame *frame,
		  const struct passing *passing, const struct ctype *type, struct place *place);

/*
 * proof.c. A compiler that sees every call of a function may leave out, or move, what it pleases.
 * `is_used` says that the DWARF has a place for the parameter somewhere.
 */
bool keeps_parameter(const struct code_point *function, bool is_used);

/* NULL if the result is sure to be there, perhaps after a correction of `passing`; else why not. */
const char *result_doubt(const struct code_point *function, struct passing *passing);

/* Whether its code was made by LLVM with all of its callers in view. */
bool is_private_to_llvm(const struct code_point *function);
