// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Finds the probes that can be disarmed while their conditions are false. Arming takes a moment, in
 * which hits are not seen. So a probe stays armed if an event, rather than a timer or a file, can
 * make its condition true: what follows that event is just what the script is after.
 */
#include "analyse/steps.h"

#include "common/text.h"

enum {
	MOST_TEST_NODES = 16
};

/* A probe's condition, negated, that can be evaluated at any time and without a lock. */
struct test {
	struct node *node;
	const char *key; /* the same for tests that are */
	VEC(const struct global *) globals;
};

typedef VEC(struct test) test_vec;

static bool is_simple(const struct analysis *analysis, const struct node *node, struct test *test,
		      struct buffer *key, unsigned *budget)
{
	const struct global *global = node->kind == NODE_NAME ? global_of(analysis, node) : NULL;

	if (!(*budget)--)
		return false;
	buffer_printf(key, "(%d %d %p ", node->kind, node->op, (const void *)global);
	if (global) {
		VEC_PUSH(analysis->arena, &test->globals, global);
		return !global->is_per_cpu && !global->is_seen_by_c;
	}
	if (node->kind == NODE_NUMBER)
		buffer_printf(key, "%lld", (long long)node->number);
	else if (node->kind == NODE_STRING)
		buffer_printf(key, "%zu %s", strlen(node->text), node->text);
	else if ((node->kind != NODE_UNARY && node->kind != NODE_BINARY) || node->op == OP_DIVIDE ||
		 node->op == OP_MODULO || node->op == OP_CONCATENATE)
		return false;
	NODE_EACH_KID(kid, node)
		if (!is_simple(analysis, *kid, test, key, budget))
			return false;
	return true;
}

static test_vec tests_of(const struct analysis *analysis, const struct handler *handler)
{
	node_vec statements = { 0 };
	test_vec tests = { 0 };

	flatten_block(analysis->arena, handler->body, &statements);
	VEC_EACH(statement, &statements) {
		if ((*statement)->kind != NODE_IF || (*statement)->number != IF_IS_PROBE_CONDITION)
			continue;

		struct test test = { .node = (*statement)->kids[0] };
		struct buffer key = { .arena = analysis->arena };

		if (is_simple(analysis, test.node, &test, &key, &(unsigned){ MOST_TEST_NODES })) {
			test.key = buffer_text(&key);
			VEC_PUSH(analysis->arena, &tests, test);
		}
	}
	return tests;
}

/* A handler cannot make its own condition true, since it does not run while that is false. */
static bool can_make_true(const test_vec *all_tests, const struct global_user *user,
			  const struct test *test)
{
	VEC_EACH(own, &all_tests[user->handler->handler->index])
		if (text_equal(own->key, test->key))
			return false;
	return user->uses != USE_READ;
}

static bool is_set_by_event(const test_vec *all_tests, const struct test *test)
{
	VEC_EACH(global, &test->globals)
		VEC_EACH(user, &(*global)->users)
			if (user->handler->runs_at_events && can_make_true(all_tests, user, test))
				return true;
	return false;
}

static void mark_setters(const test_vec *all_tests, const struct test *test)
{
	VEC_EACH(global, &test->globals)
		VEC_EACH(user, &(*global)->users)
			user->handler->sets_conditions |= can_make_true(all_tests, user, test);
}

static void choose_condition(struct analysis *analysis, const test_vec *all_tests,
			     struct map *numbers, struct routine *handler)
{
	struct buffer key = { .arena = analysis->arena };
	node_vec chosen = { 0 };

	VEC_EACH(test, &all_tests[handler->handler->index]) {
		if (analysis->limits.on_the_fly == ON_THE_FLY_UNSET &&
		    is_set_by_event(all_tests, test))
			continue;
		mark_setters(all_tests, test);
		VEC_PUSH(analysis->arena, &chosen, test->node);
		buffer_add_text(&key, test->key);
	}
	if (!chosen.count)
		return;

	const struct routine *first = map_get(numbers, buffer_text(&key));

	if (!first) {
		VEC_PUSH(analysis->arena, &analysis->conditions, chosen);
		map_put(analysis->arena, numbers, buffer_text(&key), handler);
	}
	handler->condition = first ? first->condition : analysis->conditions.count;
}

void plan_arming(struct analysis *analysis)
{
	const struct program *program = analysis->program;
	test_vec *all_tests = ARENA_ARRAY(analysis->arena, test_vec, program->handlers.count);
	struct map numbers = { 0 };

	if (!analysis->limits.on_the_fly)
		return;
	VEC_EACH(site, &program->sites) {
		const struct handler *handler = (*site)->handler;
		enum site_kind kind = (*site)->kind;

		analysis->handlers[handler->index].runs_at_events |=
			kind != SITE_LIFECYCLE && kind != SITE_TIMER && kind != SITE_PROCFS;
		if (handler->entry)
			analysis->handlers[handler->entry->index].runs_at_events = true;
	}
	VEC_EACH(handler, &program->handlers)
		all_tests[(*handler)->index] = tests_of(analysis, *handler);
	for (size_t i = 0; i < program->handlers.count; i++)
		if (analysis->handlers[i].runs_at_events)
			choose_condition(analysis, all_tests, &numbers, &analysis->handlers[i]);
}
