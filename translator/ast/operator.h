// SPDX-License-Identifier: GPL-2.0-or-later
/* How tightly operators bind, and finding one by its spelling. */
#pragma once

#include "ast/node.h"

enum precedence {
	PRECEDENCE_ASSIGN,
	PRECEDENCE_TERNARY,
	PRECEDENCE_OR,
	PRECEDENCE_AND,
	PRECEDENCE_BIT_OR,
	PRECEDENCE_BIT_XOR,
	PRECEDENCE_BIT_AND,
	PRECEDENCE_IN,
	PRECEDENCE_COMPARE,
	PRECEDENCE_SHIFT,
	PRECEDENCE_CONCATENATE,
	PRECEDENCE_ADD,
	PRECEDENCE_MULTIPLY,
	PRECEDENCE_UNARY,
	PRECEDENCE_INCREMENT,
	PRECEDENCE_ADDRESS,
	PRECEDENCE_PRIMARY,
};

enum precedence op_precedence(enum op op);

/* The first operator from `first` to `last` that is spelt so, or OP_NONE. */
enum op op_find(const char *spelling, enum op first, enum op last);
