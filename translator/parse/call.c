// SPDX-License-Identifier: GPL-2.0-or-later
/* Things written like calls: functions, the print family and the `@` operators. */
#include "ast/format.h"
#include "ast/operator.h"
#include "common/text.h"
#include "parse/grammar.h"

/*
 * Each letter is an argument: e any expression, n a literal number, s a literal string, S one that
 * is not empty, v a variable. Those past `required` may be left out.
 */
static const struct at_form {
	const char *arguments;
	size_t required;
	const char *usage;
	bool needs_guru;
} at_forms[] = {
	[OP_COUNT] = { "e", 1, "aggregate", false },
	[OP_SUM] = { "e", 1, "aggregate", false },
	[OP_MIN] = { "e", 1, "aggregate", false },
	[OP_MAX] = { "e", 1, "aggregate", false },
	[OP_AVG] = { "e", 1, "aggregate", false },
	[OP_VARIANCE] = { "en", 1, "aggregate[, shift]", false },
	[OP_HIST_LINEAR] = { "ennn", 4, "aggregate, low, high, step", false },
	[OP_HIST_LOG] = { "e", 1, "aggregate", false },
	[OP_AT_CAST] = { "eSs", 2, "pointer, \"type\"[, \"module\"]", false },
	[OP_AT_VAR] = { "ss", 1, "\"name\"[, \"module\"]", false },
	[OP_AT_DEFINED] = { "e", 1, "expression", false },
	[OP_AT_ENTRY] = { "e", 1, "expression", false },
	[OP_AT_PROBEWRITE] = { "v", 1, "variable", false },
	[OP_AT_PERF] = { "S", 1, "\"counter\"", false },
	[OP_AT_CONST] = { "S", 1, "\"NAME\"", true },
	[OP_AT_KDEREF] = { "ne", 2, "size, address", true },
	[OP_AT_UDEREF] = { "ne", 2, "size, address", false },
	[OP_AT_KREGISTER] = { "n", 1, "number", true },
	[OP_AT_UREGISTER] = { "n", 1, "number", false },
	[OP_AT_ENUM] = { "Ss", 1, "\"NAME\"[, \"module\"]", false },
	[OP_AT_ENUMNAME] = { "ess", 1, "value[, \"type\"[, \"module\"]]", false },
};

struct node *make_call(struct parser *p, const struct token *name, node_vec arguments)
{
	struct node *node =
		node_new(maker_at(p, name), NODE_CALL, arguments.count, arguments.items);

	node->text = name->text;
	return node;
}

/* What the argument should have been, or NULL if it will do. */
static const char *argument_fault(struct parser *p, struct node **slot, char letter)
{
	struct node *argument = *slot;

	if (letter == 'n' && argument->op == OP_NEGATE && argument->kids[0]->kind == NODE_NUMBER)
		argument = *slot = node_number((struct node_maker){ p->arena, argument->location },
					       -(uint64_t)argument->kids[0]->number);
	if (letter == 'n' && argument->kind != NODE_NUMBER)
		return "a literal number";
	if ((letter == 's' || letter == 'S') && argument->kind != NODE_STRING)
		return "a literal string";
	if (letter == 'S' && !*argument->text)
		return "a string that is not empty";
	if (letter == 'v' && argument->kind != NODE_NAME && argument->kind != NODE_CONTEXT)
		return "the name of a variable";
	return NULL;
}

static bool check_at_arguments(struct parser *p, struct node *node, const struct at_form *form)
{
	const char *name = op_spelling(node->op);

	if (node->count < form->required || node->count > strlen(form->arguments))
		return diag_error(p->diag, node->location,
				  "wrong number of arguments: the form is %s(%s)", name,
				  form->usage);
	for (unsigned i = 0; i < node->count; i++) {
		const char *fault = argument_fault(p, &node->kids[i], form->arguments[i]);

		if (fault)
			return diag_error(p->diag, node->kids[i]->location,
					  "expected %s: the form is %s(%s)", fault, name,
					  form->usage);
	}
	return true;
}

struct node *make_at(struct parser *p, const struct token *name, node_vec arguments)
{
	enum op op = op_find(name->text, OP_COUNT, OP_AT_ENUMNAME);
	enum node_kind kind = op <= OP_VARIANCE	  ? NODE_EXTRACT
			      : op <= OP_HIST_LOG ? NODE_HISTOGRAM
						  : NODE_AT;
	struct node *node = node_new(maker_at(p, name), kind, arguments.count, arguments.items);

	node->op = op;
	if (at_forms[op].needs_guru)
		parser_require_guru(p, name, name->text);
	if (check_at_arguments(p, node, &at_forms[op]) && kind == NODE_EXTRACT) {
		node->number = node->count > 1 ? node->kids[1]->number : -1;
		node->count = 1;
	}
	return node;
}

/* Moves a format or delimiter from the arguments to the node's text. */
static bool take_literal(struct parser *p, struct node *node, const char *name)
{
	const char *role = node->op == OP_PRINTF ? "format" : "delimiter";
	const struct node *first = node->count ? node->kids[0] : node;
	format_value_vec values = { 0 };

	if (first->kind != NODE_STRING)
		return diag_error(p->diag, first->location, "the %s of %s must be a literal string",
				  role, name);
	node->text = first->text;
	node->kids++;
	node->count--;
	return node->op != OP_PRINTF || format_parse(p->diag, first->location, node->text, &values);
}

struct node *make_print(struct parser *p, const struct token *name, node_vec arguments)
{
	struct node *node =
		node_new(maker_at(p, name), NODE_PRINT, arguments.count, arguments.items);
	bool to_string = name->text[0] == 's', newline = text_ends_with(name->text, "ln");
	size_t stem = name->length - to_string - 2 * newline;

	node->op = op_find(arena_strndup(p->arena, name->text + to_string, stem), OP_PRINT,
			   OP_PRINT_CHAR);
	node->number = (to_string ? PRINT_TO_STRING : 0) | (newline ? PRINT_NEWLINE : 0);
	if ((node->op == OP_PRINTF || node->op == OP_PRINTD) && !take_literal(p, node, name->text))
		return node;
	if (node->op == OP_PRINTD && node->count < 2)
		diag_error(p->diag, name->location, "%s needs a delimiter and at least two values",
			   name->text);
	else if (node->op != OP_PRINTF && !newline && !node->count)
		diag_error(p->diag, name->location, "%s needs a value to print", name->text);
	return node;
}
