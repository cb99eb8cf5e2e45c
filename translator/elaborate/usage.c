// SPDX-License-Identifier: GPL-2.0-or-later
/* What is reachable from the handlers, how each variable is used there, and what has effects. */
#include "elaborate/elaboration.h"

struct counter {
	struct elaboration *work;
	struct draft *draft;
};

static void count_node(const struct counter *counter, struct node *node, bool is_used);

bool node_contains(const struct node *node, bool (*test)(const struct node *node, const void *data),
		   const void *data)
{
	if (test(node, data))
		return true;
	NODE_EACH_KID(kid, node) {
		if (node_contains(*kid, test, data))
			return true;
	}
	return false;
}

struct node *written_by(const struct node *node)
{
	bool writes = node->kind == NODE_ASSIGN || node->kind == NODE_INCREMENT ||
		      node->kind == NODE_DELETE;

	return writes ? node->kids[0] : NULL;
}

static void reach_draft(struct elaboration *work, struct draft *draft)
{
	if (draft->round == work->round)
		return;
	draft->round = work->round;
	draft->locals.count = draft->callees.count = draft->result.sources.count = 0;
	VEC_PUSH(work->arena, &work->drafts, draft);
}

static void count_call(const struct counter *counter, const struct function *function)
{
	reach_draft(counter->work, function->facts->draft);
	VEC_PUSH(counter->work->arena, &counter->draft->callees, function->facts->draft);
}

static struct variable_facts *mention(const struct counter *counter, struct variable *variable)
{
	struct elaboration *work = counter->work;
	struct variable_facts *facts = variable->facts;

	if (facts->round == work->round)
		return facts;
	facts->round = work->round;
	facts->reads = facts->writes = facts->uses = 0;
	facts->carried.sources.count = facts->assignments.count = 0;
	if (variable->storage == STORAGE_GLOBAL)
		VEC_PUSH(work->arena, &work->globals, variable);
	else if (variable->storage != STORAGE_PARAMETER)
		VEC_PUSH(work->arena, &counter->draft->locals, variable);
	return facts;
}

static void count_write(const struct counter *counter, struct node *target, struct node *value,
			bool also_reads, bool is_used)
{
	struct variable *variable = variable_of(target);

	if (!variable) {
		count_node(counter, target, true);
		return;
	}
	struct variable_facts *facts = mention(counter, variable);

	facts->writes++;
	facts->reads += also_reads;
	facts->uses += also_reads && is_used;
	if (value)
		VEC_PUSH(counter->work->arena, &facts->carried.sources,
			 (struct flow){ value, counter->draft });
	for (unsigned i = 1; i < target->count; i++)
		count_node(counter, target->kids[i], true);
}

static void count_foreach(const struct counter *counter, struct node *loop)
{
	NODE_EACH_KID(key, loop->kids[FOREACH_KEYS])
		count_write(counter, *key, NULL, false, false);
	if (loop->kids[FOREACH_VALUE])
		count_write(counter, loop->kids[FOREACH_VALUE], NULL, false, false);
	for (unsigned part = FOREACH_BASE; part < FOREACH_PARTS; part++)
		count_node(counter, loop->kids[part], part != FOREACH_BODY);
}

static bool uses_value_of_kid(const struct node *node, unsigned index)
{
	switch (node->kind) {
	case NODE_BLOCK:
		return false;
	case NODE_IF:
		return index == 0;
	case NODE_FOR:
		return index == 1;
	default:
		return true;
	}
}

static void count_node(const struct counter *counter, struct node *node, bool is_used)
{
	if (!node)
		return;
	switch (node->kind) {
	case NODE_NAME:
		mention(counter, node->variable)->reads++;
		node->variable->facts->uses++;
		break;
	case NODE_ASSIGN:
		count_write(counter, node->kids[0], node->op == OP_NONE ? node->kids[1] : NULL,
			    node->op != OP_NONE, is_used && node->op != OP_SAMPLE);
		count_node(counter, node->kids[1], true);
		return;
	case NODE_INCREMENT:
	case NODE_DELETE:
		count_write(counter, node->kids[0], NULL, true, is_used);
		return;
	case NODE_FOREACH:
		count_foreach(counter, node);
		return;
	case NODE_TRY:
		count_node(counter, node->kids[0], false);
		if (node->kids[1])
			count_write(counter, node->kids[1], NULL, false, false);
		count_node(counter, node->kids[2], false);
		return;
	case NODE_RETURN:
		if (node->count && node->kids[0])
			VEC_PUSH(counter->work->arena, &counter->draft->result.sources,
				 (struct flow){ node->kids[0], counter->draft });
		break;
	case NODE_CALL:
		if (node->function)
			count_call(counter, node->function);
		break;
	default:
		break;
	}
	for (unsigned i = 0; i < node->count; i++)
		count_node(counter, node->kids[i], uses_value_of_kid(node, i));
}

void count_usage(struct elaboration *work)
{
	work->round++;
	work->drafts.count = work->globals.count = 0;
	VEC_EACH(handler, &work->handlers)
		reach_draft(work, *handler);
	for (size_t i = 0; i < work->drafts.count; i++) {
		struct counter counter = { work, work->drafts.items[i] };
		const struct function *function = counter.draft->function;

		count_node(&counter, counter.draft->body, false);
		if (function && function->next_overload)
			count_call(&counter, function->next_overload);
		VEC_EACH(global, &counter.draft->embedded_globals) {
			struct variable_facts *facts = mention(&counter, *global);

			facts->reads++;
			facts->uses++;
			facts->writes++;
		}
	}
}

void forget_reads(struct arena *arena, struct node *node, variable_vec *unread)
{
	if (node->kind == NODE_NAME && node->variable->facts->reads &&
	    --node->variable->facts->reads == 0)
		VEC_PUSH(arena, unread, node->variable);
	NODE_EACH_KID(kid, node) {
		if (!written_by(node) || *kid != written_by(node))
			forget_reads(arena, *kid, unread);
	}
}

/* Whether the node does something that outlives the function it is in, calls aside. */
static bool affects_outside(const struct node *node, UNUSED const void *data)
{
	const struct node *target = written_by(node);

	if (target)
		return !variable_of(target) || variable_of(target)->storage == STORAGE_GLOBAL;
	switch (node->kind) {
	case NODE_PRINT:
		return !(node->number & PRINT_TO_STRING);
	case NODE_BUILTIN:
		return !(node->builtin->traits & BUILTIN_PURE);
	case NODE_EMBEDDED:
		return !strstr(node->text, "/* pure */");
	case NODE_CALL:
		return !node->function;
	case NODE_MATCH: /* matched() reads what it leaves */
		return true;
	default:
		return false;
	}
}

static bool examine_for_effects(struct reach_search *search, void *function,
				UNUSED const void *data)
{
	struct draft *draft = function;

	if (node_contains(draft->body, affects_outside, NULL))
		return true;
	VEC_EACH(callee, &draft->callees)
		reach_add_callee(search, *callee, &(*callee)->effects);
	return false;
}

static bool draft_has_effects(struct elaboration *work, struct draft *draft)
{
	struct reach_question question = { work->arena, work->round, examine_for_effects, NULL };

	return reach_holds(&question, draft, &draft->effects);
}

bool node_has_own_effect(struct elaboration *work, const struct node *node)
{
	if (node->kind == NODE_CALL && node->function)
		return draft_has_effects(work, node->function->facts->draft);
	return written_by(node) || affects_outside(node, NULL);
}

static bool has_own_effect(const struct node *node, const void *work)
{
	return node_has_own_effect((struct elaboration *)work, node);
}

bool node_has_effects(struct elaboration *work, const struct node *node)
{
	return node_contains(node, has_own_effect, work);
}
