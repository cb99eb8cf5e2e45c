// SPDX-License-Identifier: GPL-2.0-or-later
/* The one table of operators. */
#include "ast/operator.h"

#include "common/text.h"

static const struct {
	const char *spelling;
	enum precedence precedence;
} operators[] = {
	[OP_NONE] = { "", PRECEDENCE_ASSIGN },
	[OP_PLUS] = { "+", PRECEDENCE_UNARY },
	[OP_NEGATE] = { "-", PRECEDENCE_UNARY },
	[OP_NOT] = { "!", PRECEDENCE_UNARY },
	[OP_COMPLEMENT] = { "~", PRECEDENCE_UNARY },
	[OP_ADD] = { "+", PRECEDENCE_ADD },
	[OP_SUBTRACT] = { "-", PRECEDENCE_ADD },
	[OP_MULTIPLY] = { "*", PRECEDENCE_MULTIPLY },
	[OP_DIVIDE] = { "/", PRECEDENCE_MULTIPLY },
	[OP_MODULO] = { "%", PRECEDENCE_MULTIPLY },
	[OP_SHIFT_LEFT] = { "<<", PRECEDENCE_SHIFT },
	[OP_SHIFT_RIGHT] = { ">>", PRECEDENCE_SHIFT },
	[OP_SHIFT_RIGHT_UNSIGNED] = { ">>>", PRECEDENCE_SHIFT },
	[OP_BIT_AND] = { "&", PRECEDENCE_BIT_AND },
	[OP_BIT_OR] = { "|", PRECEDENCE_BIT_OR },
	[OP_BIT_XOR] = { "^", PRECEDENCE_BIT_XOR },
	[OP_CONCATENATE] = { ".", PRECEDENCE_CONCATENATE },
	[OP_LESS] = { "<", PRECEDENCE_COMPARE },
	[OP_GREATER] = { ">", PRECEDENCE_COMPARE },
	[OP_LESS_EQUAL] = { "<=", PRECEDENCE_COMPARE },
	[OP_GREATER_EQUAL] = { ">=", PRECEDENCE_COMPARE },
	[OP_EQUAL] = { "==", PRECEDENCE_COMPARE },
	[OP_NOT_EQUAL] = { "!=", PRECEDENCE_COMPARE },
	[OP_AND] = { "&&", PRECEDENCE_AND },
	[OP_OR] = { "||", PRECEDENCE_OR },
	[OP_MATCH] = { "=~", PRECEDENCE_COMPARE },
	[OP_NOT_MATCH] = { "!~", PRECEDENCE_COMPARE },
	[OP_SAMPLE] = { "<<<", PRECEDENCE_ASSIGN },
	[OP_PRE_INCREMENT] = { "++", PRECEDENCE_INCREMENT },
	[OP_PRE_DECREMENT] = { "--", PRECEDENCE_INCREMENT },
	[OP_POST_INCREMENT] = { "++", PRECEDENCE_INCREMENT },
	[OP_POST_DECREMENT] = { "--", PRECEDENCE_INCREMENT },
	[OP_PRINT] = { "print", PRECEDENCE_PRIMARY },
	[OP_PRINTD] = { "printd", PRECEDENCE_PRIMARY },
	[OP_PRINTF] = { "printf", PRECEDENCE_PRIMARY },
	[OP_PRINT_CHAR] = { "print_char", PRECEDENCE_PRIMARY },
	[OP_COUNT] = { "@count", PRECEDENCE_PRIMARY },
	[OP_SUM] = { "@sum", PRECEDENCE_PRIMARY },
	[OP_MIN] = { "@min", PRECEDENCE_PRIMARY },
	[OP_MAX] = { "@max", PRECEDENCE_PRIMARY },
	[OP_AVG] = { "@avg", PRECEDENCE_PRIMARY },
	[OP_VARIANCE] = { "@variance", PRECEDENCE_PRIMARY },
	[OP_HIST_LINEAR] = { "@hist_linear", PRECEDENCE_PRIMARY },
	[OP_HIST_LOG] = { "@hist_log", PRECEDENCE_PRIMARY },
	[OP_AT_CAST] = { "@cast", PRECEDENCE_PRIMARY },
	[OP_AT_VAR] = { "@var", PRECEDENCE_PRIMARY },
	[OP_AT_DEFINED] = { "@defined", PRECEDENCE_PRIMARY },
	[OP_AT_ENTRY] = { "@entry", PRECEDENCE_PRIMARY },
	[OP_AT_PROBEWRITE] = { "@probewrite", PRECEDENCE_PRIMARY },
	[OP_AT_PERF] = { "@perf", PRECEDENCE_PRIMARY },
	[OP_AT_CONST] = { "@const", PRECEDENCE_PRIMARY },
	[OP_AT_KDEREF] = { "@kderef", PRECEDENCE_PRIMARY },
	[OP_AT_UDEREF] = { "@uderef", PRECEDENCE_PRIMARY },
	[OP_AT_KREGISTER] = { "@kregister", PRECEDENCE_PRIMARY },
	[OP_AT_UREGISTER] = { "@uregister", PRECEDENCE_PRIMARY },
	[OP_AT_ENUM] = { "@enum", PRECEDENCE_PRIMARY },
	[OP_AT_ENUMNAME] = { "@enumname", PRECEDENCE_PRIMARY },
	[OP_WHILE] = { "while", PRECEDENCE_PRIMARY },
};

const char *op_spelling(enum op op)
{
	return operators[op].spelling;
}

enum precedence op_precedence(enum op op)
{
	return operators[op].precedence;
}

enum op op_find(const char *spelling, enum op first, enum op last)
{
	for (enum op op = first; op <= last; op++)
		if (text_equal(spelling, operators[op].spelling))
			return op;
	return OP_NONE;
}
