// SPDX-License-Identifier: GPL-2.0-or-later
/* Operators, and the order of evaluation: always left to right. */
#include "backend/module/emit/writer.h"

#include "regex/regex.h"

enum {
	LONGEST_EXPRESSION = 200, /* characters; a longer one is evaluated in steps */
	MOST_PLAIN_NODES = 16,
	MOST_SPELLED_BYTES = 8,
};

/*
 * A level of the script can become seven levels of arithmetic, so this file recurses some 15,000
 * deep. The rarer operators are kept out of the frames that every level takes.
 */
#define NOINLINE __attribute__((noinline))

/* A wildcard gives a value with no text. */
struct value *write_operands(struct writer *writer, struct node *const *nodes, size_t count)
{
	struct value *values = ARENA_ARRAY(writer->arena, struct value, count);
	size_t last_change = count ? count - 1 : 0;

	while (last_change && !changes_variables(writer->emitter->analysis, nodes[last_change]))
		last_change--;
	for (size_t i = 0; i < count; i++) {
		if (nodes[i]->kind == NODE_WILDCARD)
			continue;
		values[i] = write_value(writer, nodes[i], NULL);
		if (i < last_change)
			values[i] = pin(writer, values[i]);
	}
	return values;
}

static enum lifetime shorter(enum lifetime a, enum lifetime b)
{
	return a > b ? a : b;
}

/* True if the node has no effect and cannot fail, so that it is all one whether C skips it. */
static bool is_plain(struct writer *writer, const struct node *node, unsigned *budget)
{
	const struct global *global = global_of(writer->emitter->analysis, node);

	if (!*budget)
		return false;
	--*budget;
	if (node->kind == NODE_NAME)
		return !global || !global->is_per_cpu;
	if (node->kind == NODE_NUMBER || node->kind == NODE_STRING)
		return true;
	if ((node->kind != NODE_UNARY && node->kind != NODE_BINARY) || node->op == OP_DIVIDE ||
	    node->op == OP_MODULO || node->op == OP_CONCATENATE)
		return false;
	NODE_EACH_KID(kid, node)
		if (!is_plain(writer, *kid, budget))
			return false;
	return true;
}

static bool is_truth(const struct node *node)
{
	if (node->kind == NODE_UNARY)
		return node->op == OP_NOT;
	return node->kind == NODE_BINARY &&
	       (op_is_comparison(node->op) || node->op == OP_AND || node->op == OP_OR);
}

static struct value write_truth(struct writer *writer, const struct node *node);

/* Most tests against a literal fail at the first byte, and a short literal needs no call at all. */
static const char *string_equality(struct writer *writer, const struct node *node, const char *left,
				   const char *right)
{
	const char *call = TEXT(writer, "tap_string_equal(%s, %s)", left, right);
	const char *literal = node->kids[1]->kind == NODE_STRING ? node->kids[1]->text : NULL;
	struct buffer test = { .arena = writer->arena };

	if (!literal || writer->emitter->is_compact ||
	    (int64_t)strlen(literal) >= writer->emitter->limits->string_size)
		return call;
	if (strlen(literal) >= MOST_SPELLED_BYTES)
		return TEXT(writer, "(TAP_BYTE(%s, 0) == %u && %s)", left, (unsigned char)*literal,
			    call);
	for (size_t i = 0; i <= strlen(literal); i++)
		buffer_printf(&test, "%sTAP_BYTE(%s, %zu) == %u", i ? " && " : "", left, i,
			      (unsigned char)literal[i]);
	return TEXT(writer, "(%s)", buffer_text(&test));
}

static struct value write_comparison(struct writer *writer, const struct node *node)
{
	struct value *sides = write_operands(writer, node->kids, 2);
	const char *left = sides[0].text, *right = sides[1].text, *text;

	if (sides[0].type != TYPE_STRING) {
		text = TEXT(writer, "(%s %s %s)", left, op_spelling(node->op), right);
	} else {
		need_data(writer->emitter, "string");
		if (node->op == OP_EQUAL || node->op == OP_NOT_EQUAL)
			text = TEXT(writer, "%s%s", node->op == OP_EQUAL ? "" : "!",
				    string_equality(writer, node, left, right));
		else
			text = TEXT(writer, "(tap_string_compare(%s, %s) %s 0)", left, right,
				    op_spelling(node->op));
	}
	return number_value(text, shorter(sides[0].lifetime, sides[1].lifetime));
}

static struct value write_logic(struct writer *writer, const struct node *node)
{
	struct temporaries mark = writer->used;
	struct value left = write_truth(writer, node->kids[0]);
	unsigned budget = MOST_PLAIN_NODES;

	if (is_plain(writer, node->kids[1], &budget)) {
		struct value right = write_truth(writer, node->kids[1]);

		return number_value(
			TEXT(writer, "(%s %s %s)", left.text, op_spelling(node->op), right.text),
			shorter(left.lifetime, right.lifetime));
	}

	struct value result = hold(writer, mark, TYPE_LONG, TEXT(writer, "!!%s", left.text));

	mark = writer->used;
	open_block(writer, "if (%s%s)", node->op == OP_AND ? "" : "!", result.text);
	line(writer, "%s = !!%s;", result.text, write_truth(writer, node->kids[1]).text);
	close_block(writer);
	writer->used = mark;
	return result;
}

static struct value shorten(struct writer *writer, struct temporaries mark, struct value value)
{
	if (value.type != TYPE_LONG || strlen(value.text) <= LONGEST_EXPRESSION)
		return value;
	return hold(writer, mark, TYPE_LONG, value.text);
}

/* A value of which only the truth matters, and whose C type may be narrow. */
static struct value write_truth(struct writer *writer, const struct node *node)
{
	struct temporaries mark = writer->used;
	struct value value;

	if (!is_truth(node))
		return write_value(writer, node, NULL);
	if (node->op == OP_NOT) {
		value = write_truth(writer, node->kids[0]);
		value.text = TEXT(writer, "!%s", value.text);
	} else {
		value = op_is_comparison(node->op) ? write_comparison(writer, node)
						   : write_logic(writer, node);
	}
	return shorten(writer, mark, value);
}

const char *write_condition(struct writer *writer, const struct node *node)
{
	return write_truth(writer, node).text;
}

void check_divisor(struct writer *writer, const struct node *node, struct value divisor)
{
	const struct node *right = node->kids[1];

	if ((node->op == OP_DIVIDE || node->op == OP_MODULO) &&
	    (right->kind != NODE_NUMBER || !right->number))
		require(writer, node, divisor.text, "division by 0");
}

/* Sums and products wrap, since the kernel's code is compiled with -fno-strict-overflow. */
const char *arithmetic(struct writer *writer, enum op op, const char *left, const char *right)
{
	const char *function = op == OP_DIVIDE		       ? "divide"
			       : op == OP_MODULO	       ? "remainder"
			       : op == OP_SHIFT_LEFT	       ? "shift_left"
			       : op == OP_SHIFT_RIGHT	       ? "shift_right"
			       : op == OP_SHIFT_RIGHT_UNSIGNED ? "shift_right_unsigned"
							       : NULL;

	if (!function)
		return TEXT(writer, "(%s %s %s)", left, op_spelling(op), right);
	need_data(writer->emitter, "arith");
	return TEXT(writer, "tap_%s(%s, %s)", function, left, right);
}

static struct value write_arithmetic(struct writer *writer, const struct node *node)
{
	struct value *sides = write_operands(writer, node->kids, 2);

	check_divisor(writer, node, sides[1]);
	return number_value(arithmetic(writer, node->op, sides[0].text, sides[1].text),
			    shorter(sides[0].lifetime, sides[1].lifetime));
}

/* A chain of concatenations grows in one buffer. */
static NOINLINE struct value write_concatenation(struct writer *writer, const struct node *node,
						 const char *buffer)
{
	buffer = buffer ? buffer : new_buffer(writer);

	struct temporaries mark = writer->used;
	struct value left = write_value(writer, node->kids[0], buffer);

	need_data(writer->emitter, "string");
	if (left.lifetime > LIFETIME_TEMPORARY &&
	    changes_variables(writer->emitter->analysis, node->kids[1])) {
		line(writer, "%s;", own_string(writer, left, buffer));
		left.text = buffer;
	}

	struct value right = write_value(writer, node->kids[1], NULL);

	line(writer, "tap_string_join(c, %s, %s, %s);", buffer, left.text, right.text);
	writer->used = mark;
	return (struct value){ buffer, TYPE_STRING, LIFETIME_TEMPORARY, buffer };
}

static void write_branch(struct writer *writer, const struct node *node, struct value *result)
{
	struct temporaries mark = writer->used;

	if (!result->text) {
		write_effect(writer, node);
		return;
	}

	struct value value = write_value(writer, node, result->buffer);

	/* A variable's string is not copied until it has to be. */
	if (value.type == TYPE_STRING && value.lifetime == LIFETIME_TEMPORARY)
		value.text = own_string(writer, value, result->buffer);
	line(writer, "%s = %s;", result->text, value.text);
	if (value.type == TYPE_STRING)
		result->lifetime = shorter(result->lifetime, value.lifetime);
	writer->used = mark;
}

static NOINLINE struct value write_ternary(struct writer *writer, const struct node *node,
					   const char *buffer)
{
	struct value result = { .type = node->type, .lifetime = LIFETIME_TEMPORARY };

	if (node->type == TYPE_STRING)
		result.buffer = buffer ? buffer : new_buffer(writer);

	struct temporaries mark = writer->used;
	const char *condition = write_condition(writer, node->kids[0]);

	writer->used = mark;
	if (node->type == TYPE_STRING || node->type == TYPE_LONG)
		result.text = new_scalar(writer, node->type);
	open_block(writer, "if (%s)", condition);
	write_branch(writer, node->kids[1], &result);
	open_else(writer);
	write_branch(writer, node->kids[2], &result);
	close_block(writer);
	return result;
}

static NOINLINE struct value write_match(struct writer *writer, const struct node *node)
{
	struct temporaries mark = writer->used;
	struct value subject = write_value(writer, node->kids[0], NULL);

	need_unit(writer->emitter, "builtins/regex");
	need_header(writer->emitter, "tap/regex.h");

	struct value matches =
		hold(writer, mark, TYPE_LONG,
		     TEXT(writer, "%stap_regex_match(c, %s, %s)", node->op == OP_MATCH ? "" : "!",
			  datum_reference(writer->emitter,
					  describe_regex(&writer->emitter->records, node->regex)),
			  subject.text));

	check_error(writer, node);
	return matches;
}

static struct value write_operator(struct writer *writer, const struct node *node,
				   const char *buffer)
{
	struct value value;

	if (node->op == OP_CONCATENATE)
		return write_concatenation(writer, node, buffer);
	if (is_truth(node)) {
		value = write_truth(writer, node);
		value.text = TEXT(writer, "(int64_t)%s", value.text);
		return value;
	}
	if (node->kind == NODE_BINARY)
		return write_arithmetic(writer, node);
	value = write_value(writer, node->kids[0], NULL);
	value.text = TEXT(writer, "(%s%s)", op_spelling(node->op), value.text);
	return value;
}

static struct value write_any_value(struct writer *writer, const struct node *node,
				    const char *buffer)
{
	switch (node->kind) {
	case NODE_NUMBER:
		return number_value(c_number(writer->arena, node->number), LIFETIME_CONSTANT);
	case NODE_STRING:
		return (struct value){ .text = string_literal(writer->emitter, node),
				       .type = TYPE_STRING };
	case NODE_NAME:
		return read_variable(writer, node);
	case NODE_ELEMENT:
		return read_element(writer, node);
	case NODE_IN:
		return write_in(writer, node);
	case NODE_UNARY:
	case NODE_BINARY:
		return write_operator(writer, node, buffer);
	case NODE_MATCH:
		return write_match(writer, node);
	case NODE_TERNARY:
		return write_ternary(writer, node, buffer);
	case NODE_ASSIGN:
	case NODE_INCREMENT:
		return write_assignment(writer, node, true);
	case NODE_CALL:
	case NODE_BUILTIN:
		return write_call(writer, node, buffer);
	case NODE_PRINT:
		return write_print(writer, node, buffer);
	case NODE_EXTRACT:
		return write_extract(writer, node);
	case NODE_EMBEDDED:
		return write_embedded_expression(writer, node);
	default:
		diag_error(writer->emitter->diag, node->location,
			   "this expression has no value here");
		return number_value("0", LIFETIME_CONSTANT);
	}
}

struct value write_value(struct writer *writer, const struct node *node, const char *buffer)
{
	struct temporaries mark = writer->used;

	return shorten(writer, mark, write_any_value(writer, node, buffer));
}

/* What is left of a value once its statements are written has no effect. */
void write_effect(struct writer *writer, const struct node *node)
{
	struct temporaries mark = writer->used;

	if (node->kind == NODE_ASSIGN || node->kind == NODE_INCREMENT)
		write_assignment(writer, node, false);
	else
		write_any_value(writer, node, NULL);
	writer->used = mark;
}
