// SPDX-License-Identifier: GPL-2.0-or-later
/* Questions about single nodes. */
#include "analyse/analysis.h"

#include "ast/format.h"
#include "tap/format.h"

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

const char *format_key(const struct analysis *analysis, const struct node *print)
{
	if (!analysis->program->names_fields)
		return print->text;
	return arena_printf(analysis->arena, "%s\n%s", print->field_names ?: "", print->text);
}

const char *format_field_names(const struct analysis *analysis, const struct map *formats)
{
	struct buffer lines = { .arena = analysis->arena };

	if (!analysis->program->names_fields)
		return NULL;
	buffer_printf(&lines, "%d\n", TAP_FIELD_NAMES_VERSION);
	MAP_EACH(format, formats)
		buffer_add(&lines, format->key, strcspn(format->key, "\n") + 1);
	return buffer_text(&lines);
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

unsigned bucket_count(const struct variable *variable)
{
	const struct histogram_shape *shape = &variable->histogram;

	if (shape->kind == OP_HIST_LINEAR)
		return ((uint64_t)shape->high - shape->low) / shape->step + 3;
	return shape->kind == OP_HIST_LOG ? TAP_HISTOGRAM_MAX_BUCKETS : 0;
}

bool is_settable(const struct variable *global)
{
	return !global->key_count && global->type != TYPE_STATS &&
	       !(global->is_private && is_library_code(global->location));
}

const char *fitted_literal(const struct analysis *analysis, const struct node *literal)
{
	size_t most = analysis->limits.string_size - 1, length = strlen(literal->text);

	if (length <= most)
		return literal->text;
	if (!is_library_code(literal->location))
		diag_warning(analysis->diag, literal->location,
			     "this string is cut to %zu bytes; -DMAXSTRINGLEN=%zu keeps all of it",
			     most, length + 1);
	return arena_strndup(analysis->arena, literal->text, most);
}

bool needs_locks(const struct analysis *analysis, const struct node *node)
{
	const struct global *global = global_of(analysis, node);
	const struct routine *callee = callee_of(analysis, node);

	if ((global && global->lock) || (callee && (callee->effects & EFFECT_LOCKS)) ||
	    node->kind == NODE_EMBEDDED)
		return true;
	NODE_EACH_KID(kid, node)
		if (needs_locks(analysis, *kid))
			return true;
	return false;
}

void flatten_block(struct arena *arena, const struct node *node, node_vec *statements)
{
	if (node->kind != NODE_BLOCK) {
		VEC_PUSH(arena, statements, (struct node *)node);
		return;
	}
	NODE_EACH_KID(kid, node)
		flatten_block(arena, *kid, statements);
}

bool ends_run(const struct node *statement)
{
	return node_is_statement(statement) && statement->kind != NODE_DELETE;
}

size_t straight_run(struct node *const *statements, size_t count, unsigned *actions)
{
	size_t length = 0;

	while (length < count) {
		const struct node *statement = statements[length++];

		*actions += !is_library_code(statement->location);
		if (ends_run(statement))
			break;
	}
	return length;
}
