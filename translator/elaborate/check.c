// SPDX-License-Identifier: GPL-2.0-or-later
/* Rules that need no types: what may be assigned, called or subscripted, and where. */
#include "elaborate/designate.h"

struct checker {
	struct elaboration *work;
	struct draft *draft;
	bool in_loop;
};

static void check_node(struct checker checker, struct node *node);

static bool report_in_condition(const struct node *node, const void *data)
{
	struct diag *diag = ((const struct elaboration *)data)->diag;

	if (written_by(node))
		return !diag_error(
			diag, node->location,
			"a probe's condition cannot change anything; do that in a handler");
	if (node->kind == NODE_CALL ||
	    (node->kind == NODE_PRINT && !(node->number & PRINT_TO_STRING)) ||
	    (node->kind == NODE_EMBEDDED && !strstr(node->text, "/* pure */")))
		return !diag_error(
			diag, node->location,
			"a probe's condition cannot call a function; test this in the handler, with 'if (...) next'");
	if (node->kind == NODE_CONTEXT ||
	    (node->kind == NODE_NAME && node->variable->storage != STORAGE_GLOBAL))
		return !diag_error(diag, node->location,
				   "a probe's condition can read only globals, and '%s' is not one",
				   node->text);
	return false;
}

void check_condition(struct elaboration *work, const struct node *condition)
{
	node_contains(condition, report_in_condition, work);
}

static void suggest_variable(struct elaboration *work, const struct draft *draft, const char *name)
{
	string_vec names = { 0 };

	MAP_EACH(entry, &work->user_globals)
		VEC_PUSH(work->arena, &names, entry->key);
	if (draft) {
		MAP_EACH(entry, &draft->names) {
			const struct variable *variable = entry->value;

			if (variable->storage != STORAGE_GLOBAL && !text_equal(entry->key, name))
				VEC_PUSH(work->arena, &names, entry->key);
		}
	}
	const struct match *match = draft && draft->context ? draft->context->match : NULL;

	if (match && match->provider->locals) {
		ready_local_vec ready = match->provider->locals(&(struct lookup){
			work->environment, match, { work->arena, NULL }, work->diag });

		VEC_EACH(local, &ready)
			VEC_PUSH(work->arena, &names, local->name);
	}
	diag_suggest(work->diag, name, &names);
}

static void require_global(const struct checker *checker, const struct node *node, const char *what)
{
	const struct variable *variable = variable_of(node);

	if (variable && variable->storage == STORAGE_GLOBAL)
		return;
	if (!is_first_failure(checker->work, variable ? variable->location : node->location))
		return;
	if (!variable) {
		diag_error(checker->work->diag, node->location,
			   "%s must be a global, or an element of one", what);
		return;
	}
	diag_error(checker->work->diag, node->location,
		   "%s must be a global; declare it with 'global %s'", what, variable->name);
	suggest_variable(checker->work, NULL, variable->name);
}

static void check_target(const struct checker *checker, const struct node *node)
{
	const struct node *target = node->kids[0];
	bool may_be_probed_object = node->kind != NODE_DELETE && node->op != OP_SAMPLE;

	if (node->op == OP_SAMPLE)
		require_global(checker, target, "an aggregate");
	else if (!variable_of(target) && !(is_designation(target) && may_be_probed_object))
		diag_error(checker->work->diag, target->location,
			   "this cannot be %s; name a variable or an array's element",
			   node->kind == NODE_DELETE ? "deleted" : "assigned");
	else if (variable_of(target) && variable_of(target)->storage == STORAGE_ENTRY &&
		 !is_library_place(node->location) && checker->draft->context->entry)
		diag_error(checker->work->diag, target->location, "@entry(...) cannot be assigned");
}

static void check_call(const struct checker *checker, const struct node *call)
{
	struct elaboration *work = checker->work;
	const struct function *function = call->function;

	if (!function) {
		if (is_first_failure(work, call->location)) {
			report_unknown_function(work, call);
			if (is_library_place(call->location))
				explain_draft(work, checker->draft, call->location);
		}
		return;
	}
	const struct node *body = function->facts->draft->body;
	bool is_guru_code = body->kind == NODE_EMBEDDED && strstr(body->text, "/* guru */") &&
			    !is_library_place(call->location);
	/* The library's own helpers mean nothing to the user. */
	const struct function *caller = checker->draft->function;
	const char *name = caller && is_library_place(call->location) ? caller->name : call->text;

	if (!work->environment->guru &&
	    (is_guru_code || (function->builtin && (function->builtin->traits & BUILTIN_GURU))))
		diag_error(work->diag,
			   is_library_place(call->location) && checker->draft->called_at
				   ? checker->draft->called_at
				   : call->location,
			   "'%s' can harm the system, so it needs guru mode; add -g", name);
}

static void check_keys(struct checker checker, struct node *node, unsigned first,
		       bool allows_wildcards)
{
	if (node->count - first > MAX_KEYS)
		diag_error(checker.work->diag, node->location, "an array has at most %d keys",
			   MAX_KEYS);
	for (unsigned i = 0; i < node->count; i++) {
		if (!allows_wildcards || node->kids[i]->kind != NODE_WILDCARD)
			check_node(checker, node->kids[i]);
	}
}

static void check_array(struct checker checker, struct node *node, bool allows_wildcards)
{
	if (node->kids[0]->kind == NODE_NAME && !node->number)
		require_global(&checker, node->kids[0], "an array");
	else if (node->kind == NODE_IN && node->kids[0]->kind != NODE_HISTOGRAM)
		diag_error(checker.work->diag, node->kids[0]->location,
			   "'in' needs an array on its right");
	check_keys(checker, node, 1, allows_wildcards);
}

static void check_foreach(struct checker checker, struct node *loop)
{
	struct node *base = loop->kids[FOREACH_BASE], *slice = loop->kids[FOREACH_SLICE];
	struct diag *diag = checker.work->diag;

	if (base->kind != NODE_HISTOGRAM)
		require_global(&checker, base, "an array");
	else if (loop->kids[FOREACH_KEYS]->count != 1 || slice)
		diag_error(diag, loop->location,
			   "a histogram has one key, the bucket, and takes no slice");
	if (slice && slice->count != loop->kids[FOREACH_KEYS]->count)
		diag_error(diag, loop->location, "the slice has %u keys but the loop has %u",
			   slice->count, loop->kids[FOREACH_KEYS]->count);
	check_keys(checker, loop->kids[FOREACH_KEYS], 0, false);
	if (slice)
		check_keys(checker, slice, 0, true);
	check_node(checker, base);
	check_node(checker, loop->kids[FOREACH_LIMIT]);
	checker.in_loop = true;
	check_node(checker, loop->kids[FOREACH_BODY]);
}

static void check_node(struct checker checker, struct node *node)
{
	if (!node)
		return;
	if (written_by(node))
		check_target(&checker, node);
	switch (node->kind) {
	case NODE_ELEMENT:
	case NODE_IN:
		check_array(checker, node, node->kind == NODE_IN);
		return;
	case NODE_DELETE:
		if (node->kids[0]->kind != NODE_ELEMENT)
			break;
		check_array(checker, node->kids[0], true);
		return;
	case NODE_FOREACH:
		check_foreach(checker, node);
		return;
	case NODE_FOR:
		checker.in_loop = true;
		break;
	case NODE_CALL:
		check_call(&checker, node);
		break;
	case NODE_EXTRACT:
	case NODE_HISTOGRAM:
		require_global(&checker, node->kids[0], "an aggregate");
		break;
	case NODE_WILDCARD:
		diag_error(checker.work->diag, node->location,
			   "'*' can be a key only in 'delete', 'in' and a foreach slice");
		break;
	case NODE_BREAK:
	case NODE_CONTINUE:
		if (!checker.in_loop)
			diag_error(
				checker.work->diag, node->location,
				"'%s' is outside any loop; 'next' leaves a probe, and 'return' a function",
				node->kind == NODE_BREAK ? "break" : "continue");
		break;
	default:
		break;
	}
	NODE_EACH_KID(kid, node)
		check_node(checker, *kid);
}

void check_structure(struct elaboration *work)
{
	count_usage(work);
	VEC_EACH(draft, &work->drafts)
		check_node((struct checker){ work, *draft, false }, (*draft)->body);
}

struct loop_check {
	struct elaboration *work;
	const struct variable *array;
	const struct node *loop;
	struct reach_question is_changed;
};

static bool changes_array(const struct node *node, const void *array)
{
	return written_by(node) && variable_of(written_by(node)) == array;
}

static bool examine_for_change(struct reach_search *search, void *function, const void *array)
{
	struct draft *draft = function;

	VEC_EACH(callee, &draft->callees)
		reach_add_callee(search, *callee, &(*callee)->changes_array);
	return node_contains(draft->body, changes_array, array);
}

static bool report_change(const struct node *node, const void *data)
{
	const struct loop_check *check = data;
	struct elaboration *work = check->work;
	struct draft *callee = node->kind == NODE_CALL ? node->function->facts->draft : NULL;

	if (changes_array(node, check->array))
		diag_error(
			work->diag, node->location,
			"'%s' cannot change while a foreach goes over it; collect the keys in another array",
			check->array->name);
	else if (callee && reach_holds(&check->is_changed, callee, &callee->changes_array))
		diag_error(
			work->diag, node->location,
			"'%s' changes '%s' while a foreach goes over it; collect the keys in another array",
			node->text, check->array->name);
	else
		return false;
	diag_note(work->diag, check->loop->location, "the loop");
	return true;
}

struct loops_by_array {
	struct arena *arena;
	struct map loops; /* to vectors */
};

static bool collect_loop(struct node **slot, void *data)
{
	struct loops_by_array *found = data;
	struct node *loop = *slot;

	if (loop->kind != NODE_FOREACH || loop->kids[FOREACH_BASE]->kind != NODE_NAME)
		return true;
	const char *key =
		arena_printf(found->arena, "%p", (void *)loop->kids[FOREACH_BASE]->variable);
	node_vec *loops = map_get(&found->loops, key) ?: ARENA_NEW(found->arena, node_vec);

	VEC_PUSH(found->arena, loops, loop);
	map_put(found->arena, &found->loops, key, loops);
	return true;
}

/* An array at a time, so that its loops share one search of the functions that they call. */
void check_loops(struct elaboration *work)
{
	struct loops_by_array found = { .arena = work->arena };
	unsigned round = 0;

	VEC_EACH(draft, &work->drafts)
		node_walk(&(*draft)->body, collect_loop, &found);
	MAP_EACH(entry, &found.loops) {
		const node_vec *loops = entry->value;
		const struct variable *array = loops->items[0]->kids[FOREACH_BASE]->variable;
		struct reach_question is_changed = { work->arena, ++round, examine_for_change,
						     array };

		VEC_EACH(loop, loops)
			node_contains(*loop, report_change,
				      &(struct loop_check){ work, array, *loop, is_changed });
	}
}

void warn_of_unassigned(struct elaboration *work)
{
	if (work->diag->error_count)
		return;
	VEC_EACH(draft, &work->drafts) {
		VEC_EACH(local, &(*draft)->locals) {
			if ((*local)->facts->writes || is_library_place((*local)->location) ||
			    is_null_constant(*local))
				continue;
			diag_warning(work->diag, (*local)->location,
				     "the local '%s' is never assigned", (*local)->name);
			if (find_functions(work, NULL, (*local)->name).count ||
			    map_get(&work->user_functions, (*local)->name))
				diag_note(work->diag, NULL,
					  "'%s' is a function; to call it, write %s()",
					  (*local)->name, (*local)->name);
			else
				suggest_variable(work, *draft, (*local)->name);
		}
	}
}
