// SPDX-License-Identifier: GPL-2.0-or-later
/* Makes terms, and works out at once whatever is constant. */
#include "backend/bpf/code/term.h"

enum {
	MOST_REGISTERS = 3, /* so many are left for a helper's last argument */
	LARGEST_TERM = 24,
};

static const struct term *make(struct writer *writer, struct term term)
{
	return arena_copy(writer->code.arena, &term, sizeof(term));
}

const struct term *constant(struct writer *writer, int64_t number)
{
	return make(writer, (struct term){ TERM_CONSTANT, .number = number, .registers = 1 });
}

const struct term *slot_at(struct writer *writer, unsigned offset, enum volatility volatility)
{
	return make(writer,
		    (struct term){ TERM_SLOT, volatility, offset, .registers = 1, .size = 1 });
}

const struct term *new_slot(struct writer *writer, enum volatility volatility)
{
	unsigned offset = writer->slots_end;

	writer->slots_end += sizeof(int64_t);
	writer->most_slots_end = larger(writer->most_slots_end, writer->slots_end);
	return slot_at(writer, offset, volatility);
}

const struct term *settle(struct writer *writer, const struct term *term)
{
	if (term->kind == TERM_POINTER)
		return helper_argument(writer, TERM_POINTER, 0, settle(writer, term->left));
	if (term->volatility == CHANGED_BY_NOTHING && term->size <= 2)
		return term;

	const struct term *slot = new_slot(writer, CHANGED_BY_NOTHING);

	assign(writer, slot, term);
	return slot;
}

const struct term *load(struct writer *writer, const struct term *address, unsigned size)
{
	uint64_t value;

	if (is_constant(address) && memory_read(writer->memory, address->number, size, &value))
		return constant(writer, (int64_t)value);
	return make(writer,
		    (struct term){ TERM_LOAD, CHANGED_BY_ANY_CODE, size, address,
				   .registers = address->registers, .size = address->size + 1 });
}

const struct term *helper_argument(struct writer *writer, enum term_kind kind, int64_t number,
				   const struct term *address)
{
	return make(writer, (struct term){ kind, address ? address->volatility : 0, number, address,
					   .registers = address ? address->registers : 1 });
}

static const struct term *join(struct writer *writer, enum term_kind kind, unsigned how,
			       const struct term *left, const struct term *right)
{
	if (left->size > LARGEST_TERM)
		left = settle(writer, left);
	if (right->size > LARGEST_TERM || right->registers == MOST_REGISTERS)
		right = settle(writer, right);

	bool is_immediate = is_constant(right) && fits_instruction(right->number);

	return make(writer,
		    (struct term){ kind, larger(left->volatility, right->volatility), how, left,
				   right, larger(left->registers, right->registers + !is_immediate),
				   left->size + right->size + 1 });
}

static int64_t calculate(unsigned operation, uint64_t left, uint64_t right)
{
	switch (operation) {
	case BPF_ADD:
		return (int64_t)(left + right);
	case BPF_SUB:
		return (int64_t)(left - right);
	case BPF_MUL:
		return (int64_t)(left * right);
	case BPF_DIV:
		return (int64_t)(right ? left / right : 0);
	case BPF_MOD:
		return (int64_t)(right ? left % right : left);
	case BPF_AND:
		return (int64_t)(left & right);
	case BPF_OR:
		return (int64_t)(left | right);
	case BPF_XOR:
		return (int64_t)(left ^ right);
	case BPF_LSH:
		return (int64_t)(left << right);
	case BPF_RSH:
		return (int64_t)(left >> right);
	default:
		return (int64_t)left >> right;
	}
}

/* NULL unless the constant makes the operation needless. */
static const struct term *simplify(struct writer *writer, unsigned operation,
				   const struct term *left, const struct term *right)
{
	bool is_product = operation == BPF_MUL || operation == BPF_DIV;

	if (!right->number)
		return is_product || operation == BPF_AND ? right : left;
	if ((right->number == 1 && is_product) || (right->number == -1 && operation == BPF_AND))
		return left;
	if (operation == BPF_SUB)
		return plus(writer, left, calculate(BPF_SUB, 0, right->number));
	if (operation == BPF_ADD && left->kind == TERM_OPERATION && left->number == BPF_ADD &&
	    is_constant(left->right))
		return plus(writer, left->left,
			    calculate(BPF_ADD, left->right->number, right->number));
	return NULL;
}

const struct term *operate(struct writer *writer, unsigned operation, const struct term *left,
			   const struct term *right)
{
	bool commutes = operation == BPF_ADD || operation == BPF_MUL || operation == BPF_AND ||
			operation == BPF_OR || operation == BPF_XOR;

	if (operation == BPF_LSH || operation == BPF_RSH || operation == BPF_ARSH)
		right = operate(writer, BPF_AND, right, constant(writer, 63));
	if (is_constant(left) && is_constant(right))
		return constant(writer, calculate(operation, left->number, right->number));
	if (commutes && (is_constant(left) || right->registers > left->registers))
		return operate(writer, operation, right, left);
	return (is_constant(right) ? simplify(writer, operation, left, right) : NULL)
		       ?: join(writer, TERM_OPERATION, operation, left, right);
}

const struct term *plus(struct writer *writer, const struct term *term, int64_t number)
{
	return operate(writer, BPF_ADD, term, constant(writer, number));
}

static bool holds(unsigned test, int64_t left, int64_t right)
{
	switch (test) {
	case BPF_JEQ:
		return left == right;
	case BPF_JLT:
		return (uint64_t)left < (uint64_t)right;
	case BPF_JGT:
		return (uint64_t)left > (uint64_t)right;
	case BPF_JSLT:
		return left < right;
	case BPF_JSGT:
		return left > right;
	default:
		return !holds(opposite_test(test), left, right);
	}
}

const struct term *compare(struct writer *writer, unsigned test, const struct term *left,
			   const struct term *right)
{
	if (is_constant(left) && is_constant(right))
		return constant(writer, holds(test, left->number, right->number));
	if (left->kind == TERM_TEST && is_constant(right) && !right->number &&
	    (test == BPF_JEQ || test == BPF_JNE))
		return test == BPF_JNE ? left
				       : join(writer, TERM_TEST, opposite_test(left->number),
					      left->left, left->right);
	return join(writer, TERM_TEST, test, left, right);
}
