// SPDX-License-Identifier: GPL-2.0-or-later
/* What each routine does by itself: the globals that it uses, its calls, and how it can fail. */
#include "analyse/steps.h"

struct scan {
	struct analysis *analysis;
	struct routine *routine;
	VEC(struct global *) iterated; /* by the enclosing loops */
};

static void scan_node(struct scan *scan, const struct node *node, bool is_value_used);

static void add_use(struct scan *scan, struct global *global, unsigned uses)
{
	if (!global)
		return;
	VEC_PUSH(scan->analysis->arena, &scan->routine->uses, (struct global_use){ global, uses });
	if (uses != USE_READ)
		scan->routine->effects |= EFFECT_WRITES;
}

static void scan_target(struct scan *scan, const struct node *target, unsigned uses)
{
	add_use(scan, global_of(scan->analysis, target), uses);
	for (unsigned i = 1; i < target->count; i++)
		scan_node(scan, target->kids[i], true);
}

static void scan_foreach(struct scan *scan, const struct node *loop)
{
	struct arena *arena = scan->analysis->arena;
	struct global *array = global_of(scan->analysis, loop->kids[FOREACH_BASE]);

	if (array && loop->sort.direction) {
		/* Sorting relinks the entries. */
		VEC_PUSH(arena, &scan->routine->uses, (struct global_use){ array, USE_WRITE });
		VEC_PUSH(arena, &scan->routine->sorted, array);
		VEC_EACH(outer, &scan->iterated)
			array->has_nested_sort |= *outer == array;
	}
	NODE_EACH_KID(key, loop->kids[FOREACH_KEYS])
		scan_target(scan, *key, USE_WRITE);
	if (loop->kids[FOREACH_VALUE])
		scan_target(scan, loop->kids[FOREACH_VALUE], USE_WRITE);
	for (unsigned part = FOREACH_BASE; part < FOREACH_BODY; part++)
		scan_node(scan, loop->kids[part], true);
	VEC_PUSH(arena, &scan->iterated, array);
	scan_node(scan, loop->kids[FOREACH_BODY], false);
	scan->iterated.count--;
}

static void add_callee(struct scan *scan, struct routine *callee)
{
	if (!callee)
		return;
	VEC_PUSH(scan->analysis->arena, &scan->routine->callees, callee);
	callee->runs_in_foreach |= scan->iterated.count > 0;
}

static unsigned builtin_effects(const struct builtin *builtin)
{
	return (builtin->traits & BUILTIN_FAILS ? EFFECT_FAILS : 0) |
	       (builtin->traits & BUILTIN_PRINTS ? EFFECT_PRINTS : 0) |
	       (builtin->traits & BUILTIN_PURE ? 0 : EFFECT_MAY_PRINT);
}

static unsigned own_effects(struct analysis *analysis, const struct node *node)
{
	unsigned fails_if_divides =
		node->op == OP_DIVIDE || node->op == OP_MODULO ? EFFECT_FAILS : 0;

	if (builtin_of(node))
		return builtin_effects(builtin_of(node));
	switch (node->kind) {
	case NODE_BINARY:
		return node->kids[1]->kind == NODE_NUMBER && node->kids[1]->number
			       ? 0
			       : fails_if_divides;
	case NODE_ASSIGN:
	case NODE_INCREMENT:
		return node->kids[0]->kind == NODE_ELEMENT ? EFFECT_FAILS : fails_if_divides;
	case NODE_PRINT:
		return (node->number & PRINT_TO_STRING ? 0 : EFFECT_PRINTS) |
		       (format_reads_memory(analysis, node) ? EFFECT_FAILS : 0);
	case NODE_EMBEDDED:
		return EFFECT_FAILS | EFFECT_MAY_PRINT;
	case NODE_FOREACH:
		return EFFECT_FAILS | EFFECT_ITERATES;
	case NODE_IN:
		return is_slice(node) ? EFFECT_FAILS : 0;
	case NODE_DELETE:
		return node->kids[0]->kind == NODE_ELEMENT && is_slice(node->kids[0]) ? EFFECT_FAILS
										      : 0;
	case NODE_MATCH:
	case NODE_FOR:
	case NODE_EXTRACT:
	case NODE_HISTOGRAM:
		return EFFECT_FAILS;
	default:
		return 0;
	}
}

/* A statement's kids are statements, but for these. */
static bool uses_value_of_kid(const struct node *node, unsigned kid)
{
	if (node->kind == NODE_IF)
		return kid == 0;
	if (node->kind == NODE_FOR)
		return kid == 1;
	return node->kind != NODE_BLOCK;
}

static void scan_node(struct scan *scan, const struct node *node, bool is_value_used)
{
	if (!node)
		return;
	scan->routine->nodes++;
	scan->routine->work++;
	scan->routine->effects |= own_effects(scan->analysis, node);
	switch (node->kind) {
	case NODE_NAME:
		add_use(scan, global_of(scan->analysis, node), USE_READ);
		return;
	case NODE_ASSIGN:
	case NODE_INCREMENT:
		scan_target(scan, node->kids[0],
			    is_addition(node, is_value_used) ? USE_ADD : USE_WRITE);
		if (node->kind == NODE_ASSIGN)
			scan_node(scan, node->kids[1], true);
		return;
	case NODE_DELETE:
		scan_target(scan, node->kids[0], USE_WRITE);
		return;
	case NODE_FOREACH:
		scan_foreach(scan, node);
		return;
	case NODE_TRY:
		scan_node(scan, node->kids[0], false);
		if (node->kids[1])
			scan_target(scan, node->kids[1], USE_WRITE);
		scan_node(scan, node->kids[2], false);
		return;
	case NODE_EMBEDDED:
		find_embedded_uses(scan->analysis, scan->routine, node);
		return;
	case NODE_NEXT:
		scan->routine->has_next = true;
		return;
	default:
		add_callee(scan, callee_of(scan->analysis, node));
		for (unsigned i = 0; i < node->count; i++)
			scan_node(scan, node->kids[i], uses_value_of_kid(node, i));
	}
}

static void scan_function(struct analysis *analysis, struct routine *routine)
{
	const struct function *function = routine->function;
	struct scan scan = { .analysis = analysis, .routine = routine };

	scan_node(&scan, function->body, false);
	if (routine->has_next && function->next_overload && !function->next_overload->builtin)
		add_callee(&scan, &analysis->functions[function->next_overload->index]);
	/* The script's own functions are charged for, and so can always run out of actions. */
	if (routine->has_next || !routine->is_library)
		routine->effects |= EFFECT_FAILS;
	if (routine->has_next)
		routine->effects |= EFFECT_MAY_PRINT;
}

void find_effects(struct analysis *analysis)
{
	for (size_t i = 0; i < analysis->program->functions.count; i++)
		scan_function(analysis, &analysis->functions[i]);
	for (size_t i = 0; i < analysis->program->handlers.count; i++) {
		struct scan scan = { .analysis = analysis, .routine = &analysis->handlers[i] };

		scan_node(&scan, scan.routine->handler->body, false);
	}
}
