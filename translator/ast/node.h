// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Expressions and statements. All are one plain struct whose operands are `kids`, so that walking
 * and cloning know no kinds. A kid marked ? may be NULL. Any expression may stand as a statement.
 */
#pragma once

#include "ast/builtin.h"
#include "common/buffer.h"
#include "diag/diag.h"

enum node_kind {
	NODE_NUMBER, /* number */
	NODE_STRING, /* text, with escapes decoded */
	NODE_NAME, /* text; variable */
	NODE_ELEMENT, /* base, keys...; the base is an array's NAME, a HISTOGRAM or a pointer */
	/* An ELEMENT written `(name)[i]` has number 1: it indexes a pointer, not an array. */
	NODE_IN, /* array's NAME or HISTOGRAM, keys... */
	NODE_WILDCARD, /* `*` as a key of `in`, `delete` or a slice */
	NODE_UNARY, /* op; operand */
	NODE_BINARY, /* op; left, right */
	NODE_MATCH, /* op; subject; text is the pattern; regex */
	NODE_TERNARY, /* condition, then, else */
	NODE_ASSIGN, /* op is OP_NONE for `=`, OP_ADD for `+=`, ... or OP_SAMPLE; target, value */
	NODE_INCREMENT, /* op; target */
	NODE_CALL, /* text; function; arguments... */
	NODE_BUILTIN, /* builtin; arguments... Never parsed: elaboration and providers make it */
	NODE_PRINT, /* op; number holds PRINT_ flags; text is the format or delimiter; values... */
	NODE_EXTRACT, /* op is OP_COUNT...; aggregate; number is @variance's shift, or -1 */
	NODE_HISTOGRAM, /* op; aggregate, and for @hist_linear three NUMBERs: low, high, step */
	NODE_EMBEDDED, /* text is C: an expression, a function's body or a top-level block */

	/* Elaboration replaces these. */
	NODE_CONTEXT, /* text is "$name" or "$$name", without a pretty-printing suffix */
	NODE_MEMBER, /* base; text */
	NODE_ADDRESS, /* operand of `&` */
	NODE_PRETTY, /* operand; number is the count of trailing `$` */
	NODE_AT, /* op is OP_AT_...; arguments... as written, literals as NUMBER and STRING */

	NODE_BLOCK, /* statements...; an empty statement is an empty block */
	NODE_IF, /* condition, then, else?; number may be IF_IS_PROBE_CONDITION */
	NODE_FOR, /* start?, condition?, step?, body; op is OP_WHILE if written so */
	NODE_FOREACH, /* kids by enum foreach_part; op is the extractor to sort by; sort */
	NODE_LIST, /* items... */
	NODE_RETURN, /* value? */
	NODE_DELETE, /* NAME or ELEMENT */
	NODE_BREAK,
	NODE_CONTINUE,
	NODE_NEXT,
	NODE_TRY, /* body, NAME? for the message, handler */
};

enum foreach_part {
	FOREACH_KEYS, /* LIST of NAMEs */
	FOREACH_VALUE, /* NAME? */
	FOREACH_BASE, /* an array's NAME, or a HISTOGRAM */
	FOREACH_SLICE, /* LIST? of expressions and WILDCARDs */
	FOREACH_LIMIT, /* ? */
	FOREACH_BODY,
	FOREACH_PARTS,
};

enum op {
	OP_NONE,
	OP_PLUS,
	OP_NEGATE,
	OP_NOT,
	OP_COMPLEMENT,
	OP_ADD,
	OP_SUBTRACT,
	OP_MULTIPLY,
	OP_DIVIDE,
	OP_MODULO,
	OP_SHIFT_LEFT,
	OP_SHIFT_RIGHT,
	OP_SHIFT_RIGHT_UNSIGNED,
	OP_BIT_AND,
	OP_BIT_OR,
	OP_BIT_XOR,
	OP_CONCATENATE,
	OP_LESS,
	OP_GREATER,
	OP_LESS_EQUAL,
	OP_GREATER_EQUAL,
	OP_EQUAL,
	OP_NOT_EQUAL,
	OP_AND,
	OP_OR,
	OP_MATCH,
	OP_NOT_MATCH,
	OP_SAMPLE,
	OP_PRE_INCREMENT,
	OP_PRE_DECREMENT,
	OP_POST_INCREMENT,
	OP_POST_DECREMENT,
	OP_PRINT,
	OP_PRINTD,
	OP_PRINTF,
	OP_PRINT_CHAR,
	OP_COUNT,
	OP_SUM,
	OP_MIN,
	OP_MAX,
	OP_AVG,
	OP_VARIANCE,
	OP_HIST_LINEAR,
	OP_HIST_LOG,
	OP_AT_CAST,
	OP_AT_VAR,
	OP_AT_DEFINED,
	OP_AT_ENTRY,
	OP_AT_PROBEWRITE,
	OP_AT_PERF,
	OP_AT_CONST,
	OP_AT_KDEREF,
	OP_AT_UDEREF,
	OP_AT_KREGISTER,
	OP_AT_UREGISTER,
	OP_AT_ENUM,
	OP_AT_ENUMNAME,
	OP_WHILE,
};

/* "+", "@count", "printd"... */
const char *op_spelling(enum op op);

static inline bool op_is_comparison(enum op op)
{
	return op >= OP_LESS && op <= OP_NOT_EQUAL;
}

/*
 * Elaboration leaves only OP_PRINTF without PRINT_NEWLINE, whose kids match the format's values,
 * and OP_PRINT of a single HISTOGRAM.
 */
enum {
	IF_IS_PROBE_CONDITION = 1 /* `if (!condition) next`, for `probe point if (condition)` */
};

enum {
	PRINT_TO_STRING = 1,
	PRINT_NEWLINE = 2
};

struct variable;
struct function;
struct regex;
struct resolution;

struct node {
	enum node_kind kind;
	enum op op;
	enum value_type type; /* set on every expression by elaboration */
	unsigned count;
	struct node **kids;
	const struct location *location;
	const char *text;
	int64_t number;
	union {
		struct variable *variable;
		struct function *function;
		const struct builtin *builtin;
		const struct regex *regex;
		const char *field_names; /* of a print's values, between spaces; or NULL */
		struct {
			int direction; /* 1 ascending, -1 descending, 0 unsorted */
			unsigned column; /* 0 for the value, else a key from 1 */
		} sort;
	};
	struct resolution *resolution; /* elaboration's own notes */
	struct {
		bool is_known, holds;
	} changes; /* the analysis's note of whether it changes a variable */
};

typedef VEC(struct node *) node_vec;

/* Declares `slot` as a pointer to each kid that is present, so that it can be replaced. */
#define NODE_EACH_KID(slot, parent)                                                                \
	for (struct node **slot = (parent)->kids; slot && slot < (parent)->kids + (parent)->count; \
	     slot++)                                                                               \
		if (*slot)

static inline bool node_is_statement(const struct node *node)
{
	return node->kind >= NODE_BLOCK;
}

/* Where new nodes are allocated and what place they get. */
struct node_maker {
	struct arena *arena;
	const struct location *location;
};

/* `kids` is copied; NULL leaves `count` empty slots. */
struct node *node_new(struct node_maker maker, enum node_kind kind, size_t count,
		      struct node *const *kids);

/* NODE_MAKE(maker, NODE_IF, condition, then, NULL) */
#define NODE_ARRAY(...) ((struct node *[]){ __VA_ARGS__ })
#define NODE_KIDS(...) ARRAY_LENGTH(NODE_ARRAY(__VA_ARGS__)), NODE_ARRAY(__VA_ARGS__)
#define NODE_MAKE(maker, kind, ...) node_new(maker, kind, NODE_KIDS(__VA_ARGS__))

struct node *node_number(struct node_maker maker, int64_t number);
struct node *node_string(struct node_maker maker, const char *text);
struct node *node_name(struct node_maker maker, const char *name);
struct node *node_unary(struct node_maker maker, enum op op, struct node *operand);
struct node *node_binary(struct node_maker maker, enum op op, struct node *left,
			 struct node *right);
struct node *node_assign(struct node_maker maker, struct node *target, struct node *value);

/* node_intrinsic(maker, INTRINSIC_LOAD, NODE_KIDS(a, b, c)), or with `0, NULL` for no operands. */
struct node *node_intrinsic(struct node_maker maker, enum intrinsic which, size_t count,
			    struct node *const *operands);

static inline bool node_is_intrinsic(const struct node *node, enum intrinsic which)
{
	return node->kind == NODE_BUILTIN && node->builtin->intrinsic == which;
}

/* A deep copy; variables, functions and resolutions stay shared. NULL gives NULL. */
struct node *node_clone(struct arena *arena, const struct node *node);

/* Visits parents before kids. `visit` may replace *slot, and returns whether to enter it. */
void node_walk(struct node **slot, bool (*visit)(struct node **slot, void *data), void *data);

/* Script text, with `indent` levels before each line after the first. */
void node_print(struct buffer *out, const struct node *node, unsigned indent);
