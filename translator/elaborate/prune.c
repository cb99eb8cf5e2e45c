// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Dead-code removal. It is part of the language: a `$variable` that cannot be resolved is no error
 * unless it survives, and aliases rely on that to offer more variables than a kernel may have.
 */
#include "elaborate/elaboration.h"

struct pruner {
	struct elaboration *work;
	enum prune_scope scope;
	bool changed;
	variable_vec unread; /* since their assignments were last looked at */
};

static struct node *prune_statement(struct pruner *pruner, struct node *node);

bool statement_is_empty(const struct node *node)
{
	return !node || (node->kind == NODE_BLOCK && node->count == 0);
}

static bool may_change(const struct pruner *pruner, const struct node *node)
{
	return pruner->scope == PRUNE_ALL_CODE || is_library_place(node->location);
}

static struct node *nothing(struct pruner *pruner, struct node *removed)
{
	pruner->changed = true;
	forget_reads(pruner->work->arena, removed, &pruner->unread);
	return node_new(maker_at(pruner->work, removed), NODE_BLOCK, 0, NULL);
}

static bool is_dead_assignment(const struct pruner *pruner, const struct node *node)
{
	if (node->kind != NODE_ASSIGN || node->op != OP_NONE || node->kids[0]->kind != NODE_NAME)
		return false;
	const struct variable *variable = node->kids[0]->variable;

	if (variable->facts->reads)
		return false;
	/* Until all code is gathered, a tapset's own probes may be its unseen readers. */
	if (variable->storage == STORAGE_GLOBAL)
		return variable->script->source->is_library && is_library_place(node->location) &&
		       (pruner->scope == PRUNE_ALL_CODE || !variable->script->probes.count);
	return variable->storage == STORAGE_ENTRY || may_change(pruner, node);
}

static void warn_of_dead_assignment(const struct pruner *pruner, const struct node *node)
{
	const struct variable *variable = node->kids[0]->variable;

	if (variable->storage == STORAGE_LOCAL && !variable->facts->is_from_alias &&
	    !variable->facts->is_asked_about && !is_library_place(node->location))
		diag_warning(
			pruner->work->diag, node->kids[0]->location,
			"'%s' is never read, so this assignment is dropped; declare it 'global' to keep it between probes",
			variable->name);
}

static void prune_value(struct pruner *pruner, struct node **slot)
{
	while (is_dead_assignment(pruner, *slot)) {
		warn_of_dead_assignment(pruner, *slot);
		*slot = (*slot)->kids[1];
		pruner->changed = true;
	}
	NODE_EACH_KID(kid, *slot)
		prune_value(pruner, kid);
}

/* What remains of an expression whose value is not needed. */
static struct node *discard(struct pruner *pruner, struct node *node)
{
	struct elaboration *work = pruner->work;
	struct node_maker maker = maker_at(work, node);

	if (!node_has_effects(work, node))
		return nothing(pruner, node);
	if (node_has_own_effect(work, node))
		return node;
	pruner->changed = true;
	if (node->kind == NODE_TERNARY)
		return NODE_MAKE(maker, NODE_IF, node->kids[0], discard(pruner, node->kids[1]),
				 discard(pruner, node->kids[2]));
	if (node->kind == NODE_BINARY && (node->op == OP_AND || node->op == OP_OR)) {
		struct node *condition = node->op == OP_AND
						 ? node->kids[0]
						 : node_unary(maker, OP_NOT, node->kids[0]);

		return NODE_MAKE(maker, NODE_IF, condition, discard(pruner, node->kids[1]), NULL);
	}
	struct node *block = node_new(maker, NODE_BLOCK, node->count, node->kids);

	NODE_EACH_KID(kid, block)
		*kid = discard(pruner, *kid);
	return block;
}

static struct node *prune_expression_statement(struct pruner *pruner, struct node *node)
{
	bool was_assignment = is_dead_assignment(pruner, node);
	bool may_discard = was_assignment || may_change(pruner, node);

	if (may_discard && !was_assignment && !is_library_place(node->location) &&
	    !node_has_effects(pruner->work, node))
		diag_warning(pruner->work->diag, node->location,
			     "this expression has no effect, and is dropped");
	prune_value(pruner, &node);
	if (may_discard)
		node = discard(pruner, node);
	if (node->kind == NODE_ASSIGN && node->kids[0]->kind == NODE_NAME)
		VEC_PUSH(pruner->work->arena, &node->kids[0]->variable->facts->assignments, node);
	return node;
}

static struct node *prune_block(struct pruner *pruner, struct node *block)
{
	unsigned kept = 0;

	/* Backwards, so that one pass removes a whole chain of assignments that feed each other. */
	for (unsigned i = block->count; i-- > 0;)
		block->kids[i] = prune_statement(pruner, block->kids[i]);
	for (unsigned i = 0; i < block->count; i++) {
		if (!statement_is_empty(block->kids[i]))
			block->kids[kept++] = block->kids[i];
	}
	block->count = kept;
	return block;
}

static struct node *prune_if(struct pruner *pruner, struct node *node)
{
	node->kids[2] = prune_statement(pruner, node->kids[2]);
	node->kids[1] = prune_statement(pruner, node->kids[1]);
	prune_value(pruner, &node->kids[0]);
	if (!statement_is_empty(node->kids[2]))
		return node;
	node->kids[2] = NULL;
	if (!statement_is_empty(node->kids[1]) || !may_change(pruner, node))
		return node;
	pruner->changed = true;
	return discard(pruner, node->kids[0]);
}

static struct node *prune_statement(struct pruner *pruner, struct node *node)
{
	if (!node)
		return NULL;
	switch (node->kind) {
	case NODE_BLOCK:
		return prune_block(pruner, node);
	case NODE_IF:
		return prune_if(pruner, node);
	case NODE_TRY:
		node->kids[2] = prune_statement(pruner, node->kids[2]);
		node->kids[0] = prune_statement(pruner, node->kids[0]);
		return statement_is_empty(node->kids[0]) && may_change(pruner, node)
			       ? nothing(pruner, node)
			       : node;
	case NODE_FOR:
	case NODE_FOREACH:
		/* An empty loop stays: it may be a delay, or never end. */
		node->kids[node->count - 1] = prune_statement(pruner, node->kids[node->count - 1]);
		for (unsigned i = 0; i + 1 < node->count; i++) {
			if (node->kids[i])
				prune_value(pruner, &node->kids[i]);
		}
		return node;
	default:
		if (!node_is_statement(node))
			return prune_expression_statement(pruner, node);
		prune_value(pruner, &node);
		return node;
	}
}

/* Otherwise a chain of assignments that feed each other backwards would take a round per link. */
static void prune_unread(struct pruner *pruner)
{
	while (pruner->unread.count) {
		struct variable_facts *facts = pruner->unread.items[--pruner->unread.count]->facts;
		node_vec assignments = facts->assignments;

		facts->assignments = (node_vec){ 0 };
		VEC_EACH(kept, &assignments) {
			struct node *copy = arena_copy(pruner->work->arena, *kept, sizeof(**kept));

			if (is_dead_assignment(pruner, copy))
				**kept = *prune_statement(pruner, copy);
		}
	}
}

void prune(struct elaboration *work, enum prune_scope scope)
{
	struct pruner pruner = { .work = work, .scope = scope, .changed = true };

	while (pruner.changed) {
		pruner.changed = false;
		count_usage(work);
		VEC_EACH(draft, &work->drafts) {
			if ((*draft)->body->kind == NODE_BLOCK)
				prune_block(&pruner, (*draft)->body);
		}
		prune_unread(&pruner);
	}
}
