// SPDX-License-Identifier: GPL-2.0-or-later
/* Questions about single nodes. */
#include "analyse/analysis.h"

#include "ast/format.h"

struct global *global_of(const struct analysis *analysis, const struct node *node)
{
	if (node->kind == NODE_ELEMENT)
		node = node->kids[0];
	if (node->kind != NODE_NAME || node->variable->storage != STORAGE_GLOBAL)
		return NULL;
	return &analysis->globals[node->variable->index];
}

const struct builtin *builtin_of(const struct node *node)
{
	if (node->kind == NODE_BUILTIN)
		return node->builtin;
	return node->kind == NODE_CALL ? node->function->builtin : NULL;
}

struct routine *callee_of(const struct analysis *analysis, const struct node *call)
{
	if (call->kind != NODE_CALL || call->function->builtin)
		return NULL;
	return &analysis->functions[call->function->index];
}

bool is_addition(const struct node *node, bool is_value_used)
{
	if (node->op == OP_SAMPLE)
		return true;
	return !is_value_used &&
	       (node->kind == NODE_INCREMENT || node->op == OP_ADD || node->op == OP_SUBTRACT);
}

const char *format_signature(const struct analysis *analysis, const struct node *print)
{
	struct buffer signature = { .arena = analysis->arena };
	format_value_vec values = { 0 };

	format_parse(analysis->diag, print->location, print->text, &values);
	VEC_EACH(value, &values)
		buffer_add_char(&signature, value->conversion);
	return buffer_text(&signature);
}

bool format_reads_memory(const struct analysis *analysis, const struct node *print)
{
	return print->op == OP_PRINTF && strpbrk(format_signature(analysis, print), "mM");
}

/* Every level of a tree asks about those below it, so the answer is kept in the node. */
bool changes_variables(const struct analysis *analysis, const struct node *node)
{
	if (node->changes.is_known)
		return node->changes.holds;

	const struct routine *callee = callee_of(analysis, node);
	struct node *noted = (struct node *)node;
	bool changes = node->kind == NODE_ASSIGN || node->kind == NODE_INCREMENT ||
		       node->kind == NODE_EMBEDDED || (callee && (callee->effects & EFFECT_WRITES));

	NODE_EACH_KID(kid, node)
		changes = changes || changes_variables(analysis, *kid);
	noted->changes.is_known = true;
	noted->changes.holds = changes;
	return changes;
}

unsigned given_keys(struct node *const *keys, size_t count)
{
	unsigned given = 0;

	for (size_t i = 0; i < count; i++)
		given |= (unsigned)(keys[i]->kind != NODE_WILDCARD) << i;
	return given;
}

bool is_slice(const struct node *node)
{
	return given_keys(node->kids + 1, node->count - 1) != (1u << (node->count - 1)) - 1;
}

bool is_library_code(const struct location *location)
{
	if (!location)
		return true;
	location = location_outermost(location);
	return !location->source || location->source->is_library;
}
