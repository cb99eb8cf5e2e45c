// SPDX-License-Identifier: GPL-2.0-or-later
/* Operands that literals rule out, as in `if (0)`: a `$variable` there need not exist. */
#include "elaborate/elaboration.h"

static bool constant_value(const struct node *node, int64_t *value);

static bool compare(enum op op, int64_t left, int64_t right)
{
	bool accepts_equal = op == OP_EQUAL || op == OP_LESS_EQUAL || op == OP_GREATER_EQUAL;
	bool accepts_less = op == OP_LESS || op == OP_LESS_EQUAL || op == OP_NOT_EQUAL;
	bool accepts_greater = op == OP_GREATER || op == OP_GREATER_EQUAL || op == OP_NOT_EQUAL;

	return left == right ? accepts_equal : left < right ? accepts_less : accepts_greater;
}

static bool combine(enum op op, uint64_t left, uint64_t right, int64_t *value)
{
	switch (op) {
	case OP_ADD:
		*value = (int64_t)(left + right);
		return true;
	case OP_SUBTRACT:
		*value = (int64_t)(left - right);
		return true;
	case OP_MULTIPLY:
		*value = (int64_t)(left * right);
		return true;
	case OP_BIT_AND:
		*value = (int64_t)(left & right);
		return true;
	case OP_BIT_OR:
		*value = (int64_t)(left | right);
		return true;
	case OP_AND:
	case OP_OR:
		*value = op == OP_AND ? left && right : left || right;
		return true;
	default:
		*value = compare(op, (int64_t)left, (int64_t)right);
		return op_is_comparison(op);
	}
}

/* Whether this value of one operand makes the other irrelevant. */
static bool decides(enum op op, int64_t operand)
{
	if (op == OP_OR || op == OP_BIT_OR)
		return op == OP_OR ? operand != 0 : operand == -1;
	return operand == 0 && (op == OP_AND || op == OP_BIT_AND || op == OP_MULTIPLY);
}

static bool binary_value(const struct node *node, int64_t *value)
{
	int64_t left = 0, right = 0;
	bool left_known = constant_value(node->kids[0], &left),
	     right_known = constant_value(node->kids[1], &right);

	if ((left_known && right_known) || (left_known && decides(node->op, left)) ||
	    (right_known && decides(node->op, right)))
		return combine(node->op, left_known ? left : 0, right_known ? right : 0, value);
	return false;
}

static bool constant_value(const struct node *node, int64_t *value)
{
	if (node->kind == NODE_NUMBER) {
		*value = node->number;
		return true;
	}
	if (node->kind == NODE_BINARY)
		return binary_value(node, value);
	if (node->kind != NODE_UNARY || !constant_value(node->kids[0], value))
		return false;
	if (node->op == OP_NOT)
		*value = !*value;
	else if (node->op == OP_COMPLEMENT)
		*value = ~*value;
	else if (node->op == OP_NEGATE)
		*value = (int64_t)(0 - (uint64_t)*value);
	return true;
}

bool operand_is_irrelevant(const struct node *node, unsigned index)
{
	int64_t value;

	switch (node->kind) {
	case NODE_IF:
	case NODE_TERNARY:
		return index && constant_value(node->kids[0], &value) && !value == (index == 1);
	case NODE_FOR:
		return index > 1 && node->kids[1] && constant_value(node->kids[1], &value) &&
		       !value;
	case NODE_BINARY:
		return constant_value(node->kids[1 - index], &value) && decides(node->op, value);
	default:
		return false;
	}
}
