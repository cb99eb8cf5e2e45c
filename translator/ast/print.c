// SPDX-License-Identifier: GPL-2.0-or-later
/* Expressions and statements as script text that parses back to the same tree. */
#include <inttypes.h>

#include "ast/operator.h"
#include "ast/script.h"

static void print_expression(struct buffer *out, const struct node *node, enum precedence least);

static enum precedence precedence_of(const struct node *node)
{
	switch (node->kind) {
	case NODE_NUMBER:
		return node->number < 0 && node->number != INT64_MIN ? PRECEDENCE_UNARY
								     : PRECEDENCE_PRIMARY;
	case NODE_UNARY:
	case NODE_BINARY:
	case NODE_INCREMENT:
		return op_precedence(node->op);
	case NODE_IN:
	case NODE_MATCH: /* neither chains with a comparison */
		return PRECEDENCE_IN;
	case NODE_TERNARY:
		return PRECEDENCE_TERNARY;
	case NODE_ASSIGN:
		return PRECEDENCE_ASSIGN;
	case NODE_ADDRESS:
	case NODE_PRETTY:
		return PRECEDENCE_ADDRESS;
	default:
		return PRECEDENCE_PRIMARY;
	}
}

static bool has_keys(const struct node *node)
{
	return node->kind == NODE_ELEMENT || node->kind == NODE_IN || node->kind == NODE_LIST;
}

static void print_kids(struct buffer *out, const struct node *node, unsigned first,
		       enum precedence least)
{
	for (unsigned i = first; i < node->count; i++) {
		if (i > first)
			buffer_add_text(out, ", ");
		if (node->kids[i] && node->kids[i]->kind == NODE_WILDCARD && has_keys(node))
			buffer_add_char(out, '*');
		else
			print_expression(out, node->kids[i], least);
	}
}

static void print_keys(struct buffer *out, const struct node *node, unsigned first,
		       enum precedence least)
{
	buffer_add_char(out, '[');
	print_kids(out, node, first, least);
	buffer_add_char(out, ']');
}

static void print_call(struct buffer *out, const char *name, const struct node *node)
{
	buffer_printf(out, "%s(", name);
	if (node->kind == NODE_PRINT && (node->op == OP_PRINTF || node->op == OP_PRINTD)) {
		buffer_add_quoted(out, node->text);
		buffer_add_text(out, node->count ? ", " : "");
	}
	print_kids(out, node, 0, PRECEDENCE_ASSIGN);
	if (node->op == OP_VARIANCE && node->number != -1)
		buffer_printf(out, ", %" PRId64, node->number);
	buffer_add_char(out, ')');
}

static const char *print_name(struct arena *arena, const struct node *node)
{
	return arena_printf(arena, "%s%s%s", node->number & PRINT_TO_STRING ? "s" : "",
			    op_spelling(node->op), node->number & PRINT_NEWLINE ? "ln" : "");
}

static void print_infix(struct buffer *out, const struct node *node)
{
	bool assigns = node->kind == NODE_ASSIGN;
	enum precedence own = precedence_of(node);

	print_expression(out, node->kids[0], assigns ? PRECEDENCE_OR : own);
	buffer_printf(out, " %s%s ", op_spelling(node->op),
		      assigns && node->op != OP_SAMPLE ? "=" : "");
	print_expression(out, node->kids[1], assigns ? own : own + 1);
}

static void print_increment(struct buffer *out, const struct node *node)
{
	bool is_prefix = node->op == OP_PRE_INCREMENT || node->op == OP_PRE_DECREMENT;

	buffer_add_text(out, is_prefix ? op_spelling(node->op) : "");
	print_expression(out, node->kids[0], PRECEDENCE_ADDRESS);
	buffer_add_text(out, is_prefix ? "" : op_spelling(node->op));
}

static void print_operator(struct buffer *out, const struct node *node)
{
	switch (node->kind) {
	case NODE_UNARY:
		buffer_add_text(out, op_spelling(node->op));
		print_expression(out, node->kids[0], PRECEDENCE_ADDRESS);
		break;
	case NODE_INCREMENT:
		print_increment(out, node);
		break;
	case NODE_MATCH:
		print_expression(out, node->kids[0], PRECEDENCE_SHIFT);
		buffer_printf(out, " %s ", op_spelling(node->op));
		buffer_add_quoted(out, node->text);
		break;
	case NODE_TERNARY:
		print_expression(out, node->kids[0], PRECEDENCE_OR);
		buffer_add_text(out, " ? ");
		print_expression(out, node->kids[1], PRECEDENCE_TERNARY);
		buffer_add_text(out, " : ");
		print_expression(out, node->kids[2], PRECEDENCE_TERNARY);
		break;
	case NODE_IN:
		print_keys(out, node, 1, PRECEDENCE_COMPARE);
		buffer_add_text(out, " in ");
		print_expression(out, node->kids[0], PRECEDENCE_PRIMARY);
		break;
	case NODE_ELEMENT:
		print_expression(out, node->kids[0], PRECEDENCE_PRIMARY + !!node->number);
		print_keys(out, node, 1, PRECEDENCE_ASSIGN);
		break;
	case NODE_MEMBER:
		print_expression(out, node->kids[0], PRECEDENCE_PRIMARY);
		buffer_printf(out, "->%s", node->text);
		break;
	case NODE_ADDRESS:
		buffer_add_char(out, '&');
		print_expression(out, node->kids[0], PRECEDENCE_PRIMARY);
		break;
	case NODE_PRETTY:
		print_expression(out, node->kids[0],
				 PRECEDENCE_PRIMARY + (node->kids[0]->kind == NODE_NAME));
		for (int64_t i = 0; i < node->number; i++)
			buffer_add_char(out, '$');
		break;
	default:
		print_infix(out, node);
	}
}

static void print_bare(struct buffer *out, const struct node *node)
{
	switch (node->kind) {
	case NODE_NUMBER:
		if (node->number == INT64_MIN) /* it has no positive twin to negate */
			buffer_add_text(out, "0x8000000000000000");
		else
			buffer_printf(out, "%" PRId64, node->number);
		break;
	case NODE_STRING:
		buffer_add_quoted(out, node->text);
		break;
	case NODE_NAME:
	case NODE_CONTEXT:
		buffer_add_text(out, node->text ? node->text : node->variable->name);
		break;
	case NODE_WILDCARD:
		buffer_add_text(out, "([*])"); /* the only way to write one that is not a key */
		break;
	case NODE_EMBEDDED:
		buffer_printf(out, "%%{%s%%}", node->text);
		break;
	case NODE_CALL:
		print_call(out, node->text ? node->text : node->function->name, node);
		break;
	case NODE_BUILTIN:
		/* The prefix tells it from a script's function of the same name. */
		buffer_add_text(out, node->builtin->intrinsic ? "tap_" : "tap_fn_");
		print_call(out, node->builtin->name, node);
		break;
	case NODE_PRINT:
		print_call(out, print_name(out->arena, node), node);
		break;
	case NODE_EXTRACT:
	case NODE_HISTOGRAM:
	case NODE_AT:
		print_call(out, op_spelling(node->op), node);
		break;
	default:
		if (node_is_statement(node))
			node_print(out, node, 0);
		else
			print_operator(out, node);
	}
}

static void print_expression(struct buffer *out, const struct node *node, enum precedence least)
{
	if (!node)
		return;

	bool needs_parentheses = precedence_of(node) < least;

	buffer_add_text(out, needs_parentheses ? "(" : "");
	print_bare(out, node);
	buffer_add_text(out, needs_parentheses ? ")" : "");
}

static void print_between(struct buffer *out, const char *before, const struct node *node,
			  const char *after)
{
	buffer_add_text(out, before);
	print_expression(out, node, PRECEDENCE_ASSIGN);
	buffer_add_text(out, after);
}

static void new_line(struct buffer *out, unsigned indent)
{
	buffer_printf(out, "\n%*s", (int)indent * 2, "");
}

static void print_line(struct buffer *out, const struct node *node, unsigned indent)
{
	new_line(out, indent);
	node_print(out, node, indent);
	if (!node_is_statement(node))
		buffer_add_char(out, ';');
}

/* Every body gets braces, so that no `else` can change its `if`. */
static void print_braced(struct buffer *out, const struct node *node, unsigned indent)
{
	if (!node || (node->kind == NODE_BLOCK && !node->count)) {
		buffer_add_text(out, "{}");
		return;
	}
	buffer_add_char(out, '{');
	if (node->kind == NODE_BLOCK) {
		NODE_EACH_KID(kid, node)
			print_line(out, *kid, indent + 1);
	} else {
		print_line(out, node, indent + 1);
	}
	new_line(out, indent);
	buffer_add_char(out, '}');
}

static void print_if(struct buffer *out, const struct node *node, unsigned indent)
{
	for (; node->kind == NODE_IF; node = node->kids[2]) {
		print_between(out, "if (", node->kids[0], ") ");
		print_braced(out, node->kids[1], indent);
		if (!node->kids[2])
			return;
		buffer_add_text(out, " else ");
	}
	print_braced(out, node, indent);
}

static void print_for_head(struct buffer *out, const struct node *node)
{
	if (node->op == OP_WHILE && node->kids[1]) {
		print_between(out, "while (", node->kids[1], ") ");
		return;
	}
	print_between(out, "for (", node->kids[0], "; ");
	print_between(out, "", node->kids[1], "; ");
	print_between(out, "", node->kids[2], ") ");
}

static const char *sort_mark(const struct node *loop, unsigned column)
{
	if (!loop->sort.direction || loop->sort.column != column)
		return "";
	return loop->sort.direction > 0 ? "+" : "-";
}

static void print_foreach_head(struct buffer *out, const struct node *node)
{
	const struct node *keys = node->kids[FOREACH_KEYS];

	buffer_add_text(out, "foreach (");
	if (node->kids[FOREACH_VALUE])
		print_between(out, "", node->kids[FOREACH_VALUE], " = ");
	for (unsigned i = 0; i < keys->count; i++)
		print_between(out, i ? ", " : "[", keys->kids[i], sort_mark(node, i + 1));
	print_between(out, "] in ", node->kids[FOREACH_BASE], "");
	if (node->kids[FOREACH_SLICE])
		print_keys(out, node->kids[FOREACH_SLICE], 0, PRECEDENCE_ASSIGN);
	if (node->op != OP_NONE && *sort_mark(node, 0))
		buffer_printf(out, " %s", op_spelling(node->op));
	buffer_add_text(out, sort_mark(node, 0));
	if (node->kids[FOREACH_LIMIT])
		print_between(out, " limit ", node->kids[FOREACH_LIMIT], "");
	buffer_add_text(out, ") ");
}

static void print_try(struct buffer *out, const struct node *node, unsigned indent)
{
	buffer_add_text(out, "try ");
	print_braced(out, node->kids[0], indent);
	buffer_add_text(out, " catch ");
	if (node->kids[1])
		print_between(out, "(", node->kids[1], ") ");
	print_braced(out, node->kids[2], indent);
}

void node_print(struct buffer *out, const struct node *node, unsigned indent)
{
	if (!node)
		return;
	switch (node->kind) {
	case NODE_BLOCK:
		print_braced(out, node, indent);
		break;
	case NODE_IF:
		print_if(out, node, indent);
		break;
	case NODE_FOR:
		print_for_head(out, node);
		print_braced(out, node->kids[3], indent);
		break;
	case NODE_FOREACH:
		print_foreach_head(out, node);
		print_braced(out, node->kids[FOREACH_BODY], indent);
		break;
	case NODE_TRY:
		print_try(out, node, indent);
		break;
	case NODE_LIST:
		print_keys(out, node, 0, PRECEDENCE_ASSIGN);
		break;
	case NODE_RETURN:
		if (node->count && node->kids[0])
			print_between(out, "return ", node->kids[0], ";");
		else
			buffer_add_text(out, "return;");
		break;
	case NODE_DELETE:
		print_between(out, "delete ", node->kids[0], ";");
		break;
	case NODE_BREAK:
		buffer_add_text(out, "break;");
		break;
	case NODE_CONTINUE:
		buffer_add_text(out, "continue;");
		break;
	case NODE_NEXT:
		buffer_add_text(out, "next;");
		break;
	default:
		print_expression(out, node, PRECEDENCE_ASSIGN);
	}
}
