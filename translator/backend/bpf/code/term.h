// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A term is a small computation without effects, over constants, the slots of the context and the
 * script's memory. It becomes instructions only where its value is stored or tested, and needs so
 * few registers that none is ever spilled.
 */
#pragma once

#include "backend/bpf/code/code.h"
#include "backend/bpf/code/memory.h"

enum term_kind {
	TERM_CONSTANT, /* number */
	TERM_SLOT, /* number is an offset in the context */
	TERM_LOAD, /* number is a size; left is an address */
	TERM_OPERATION, /* number is BPF_ADD or its like; left, right */
	TERM_TEST, /* number is BPF_JEQ or its like; left, right */
	/* These two are only for the arguments of the kernel's helpers. */
	TERM_POINTER, /* left is an address */
	TERM_MAP, /* number */
};

/* What could change a term's value while it waits to be used. */
enum volatility {
	CHANGED_BY_NOTHING,
	CHANGED_BY_OWN_CODE, /* it reads a local variable */
	CHANGED_BY_ANY_CODE,
};

struct term {
	enum term_kind kind;
	enum volatility volatility;
	int64_t number;
	const struct term *left, *right;
	unsigned registers, size;
};

/* Writes code, and hands out slots like a stack. */
struct writer {
	struct code code;
	struct memory *memory;
	unsigned first_temporary, slots_end, most_slots_end; /* offsets in the context */
};

const struct term *constant(struct writer *writer, int64_t number);
const struct term *slot_at(struct writer *writer, unsigned offset, enum volatility volatility);
const struct term *new_slot(struct writer *writer, enum volatility volatility);
const struct term *load(struct writer *writer, const struct term *address, unsigned size);
const struct term *operate(struct writer *writer, unsigned operation, const struct term *left,
			   const struct term *right);
const struct term *compare(struct writer *writer, unsigned test, const struct term *left,
			   const struct term *right);
const struct term *plus(struct writer *writer, const struct term *term, int64_t number);
const struct term *helper_argument(struct writer *writer, enum term_kind kind, int64_t number,
				   const struct term *address);

static inline bool is_constant(const struct term *term)
{
	return term->kind == TERM_CONSTANT;
}

/* A term that keeps its present value, and is cheap to use several times. */
const struct term *settle(struct writer *writer, const struct term *term);

/* `place` is a slot or a load. */
void assign(struct writer *writer, const struct term *place, const struct term *value);
void jump_if(struct writer *writer, const struct term *condition, bool truth, struct label *label);
void compute_result(struct writer *writer, const struct term *term); /* in r0 */
/* From r0. A pointer of the kernel's becomes a number only by way of memory. */
const struct term *keep_result(struct writer *writer, bool may_be_pointer);

/* `operation` is BPF_XCHG or its like. Only BPF_CMPXCHG takes `expected`. Returns the old value. */
const struct term *atomic(struct writer *writer, int32_t operation, const struct term *address,
			  const struct term *value, const struct term *expected);
const struct term *call_helper(struct writer *writer, int32_t helper,
			       const struct term *const *arguments, size_t count);
