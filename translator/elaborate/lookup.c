// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Which declaration a name means in a given file. The bundled tapsets never see the user's
 * functions and globals, so a script cannot break them by its choice of names.
 */
#include <stdlib.h>

#include "elaborate/elaboration.h"

static void index_global(struct elaboration *work, struct variable *global)
{
	variable_vec *same_name = map_get(&work->user_globals, global->name);

	if (!same_name) {
		same_name = ARENA_NEW(work->arena, variable_vec);
		map_put(work->arena, &work->user_globals, global->name, same_name);
	}
	VEC_EACH(other, same_name) {
		if (!global->is_private && !(*other)->is_private) {
			diag_error(
				work->diag, global->location,
				"the global '%s' is declared twice; rename one or make it private",
				global->name);
			diag_note(work->diag, (*other)->location, "the other declaration");
		}
	}
	global->facts = ARENA_NEW(work->arena, struct variable_facts);
	VEC_PUSH(work->arena, same_name, global);
}

static void index_function(struct elaboration *work, struct function *function)
{
	function_vec *same_name = map_get(&work->user_functions, function->name);

	if (!same_name) {
		same_name = ARENA_NEW(work->arena, function_vec);
		map_put(work->arena, &work->user_functions, function->name, same_name);
	}
	VEC_PUSH(work->arena, same_name, function);
}

static bool mark_aggregate(struct node **slot, void *data)
{
	struct elaboration *work = data;
	const struct node *node = *slot;
	bool takes_aggregate =
		node->kind == NODE_ELEMENT || (node->kind == NODE_ASSIGN && node->op == OP_SAMPLE);

	if (takes_aggregate && node->kids[0]->kind == NODE_NAME) {
		const variable_vec *globals = map_get(&work->user_globals, node->kids[0]->text);

		if (globals)
			globals->items[0]->facts->is_aggregate = true;
	}
	return true;
}

void index_user_declarations(struct elaboration *work)
{
	VEC_EACH(script, &work->request->scripts) {
		VEC_EACH(global, &(*script)->globals)
			index_global(work, *global);
		VEC_EACH(function, &(*script)->functions)
			index_function(work, *function);
	}
	VEC_EACH(script, &work->request->scripts) {
		VEC_EACH(probe, &(*script)->probes)
			node_walk(&(*probe)->body, mark_aggregate, work);
		VEC_EACH(function, &(*script)->functions) {
			if ((*function)->body)
				node_walk(&(*function)->body, mark_aggregate, work);
		}
	}
}

bool is_bundled(const struct elaboration *work, const struct script *script)
{
	const char *data = work->environment->target->installation->data;
	size_t length = strlen(data);

	return !script ||
	       (script->source->is_library && strncmp(script->source->name, data, length) == 0 &&
		text_starts_with(script->source->name + length, "/tapsets/"));
}

struct variable *find_user_global(struct elaboration *work, const struct script *from,
				  const char *name)
{
	const variable_vec *same_name = map_get(&work->user_globals, name);
	struct variable *found = NULL;

	for (size_t i = 0; same_name && i < same_name->count; i++) {
		struct variable *global = same_name->items[i];

		if (global->script == from || (!global->is_private && !found))
			found = global;
	}
	return found;
}

static struct variable *global_in(const struct script *script, const char *name, bool with_private)
{
	struct variable *global = map_get(&script->globals_by_name, name);

	return global && (with_private || !global->is_private) ? global : NULL;
}

struct variable *find_global(struct elaboration *work, const struct script *from, const char *name)
{
	struct variable *found =
		from && from->source->is_library ? global_in(from, name, true) : NULL;

	if (!found && !is_bundled(work, from))
		found = find_user_global(work, from, name);
	if (!found) {
		script_vec scripts = library_find(work->request->library, LIBRARY_GLOBAL, name);

		for (size_t i = 0; i < scripts.count && !found; i++)
			found = global_in(scripts.items[i], name, false);
	}
	if (found && !found->facts)
		found->facts = ARENA_NEW(work->arena, struct variable_facts);
	return found;
}

/* `candidates` may be NULL. */
static void add_visible(struct elaboration *work, const function_vec *candidates,
			const struct script *from, function_vec *found)
{
	if (!candidates)
		return;
	VEC_EACH(function, candidates) {
		if (!(*function)->is_private || (*function)->script == from)
			VEC_PUSH(work->arena, found, *function);
	}
}

function_vec find_functions(struct elaboration *work, const struct script *from, const char *name)
{
	const function_vec *users = map_get(&work->user_functions, name);
	script_vec scripts = library_find(work->request->library, LIBRARY_FUNCTION, name);
	function_vec found = { 0 };

	if (from && from->source->is_library)
		add_visible(work, map_get(&from->functions_by_name, name), from, &found);
	VEC_EACH(script, &scripts) {
		if (*script != from)
			add_visible(work, map_get(&(*script)->functions_by_name, name), from,
				    &found);
	}
	/* A bundled function with a priority of its own is a default, there to be replaced. */
	if (!users || (is_bundled(work, from) && !(found.count && found.items[0]->priority)))
		return found;
	function_vec all = { 0 };

	add_visible(work, users, from, &all);
	VEC_EACH(function, &found)
		VEC_PUSH(work->arena, &all, *function);
	return all;
}

static int64_t priority_of(const struct function *function)
{
	return function->priority ? function->priority : function->script->source->is_library;
}

struct candidate {
	struct function *function;
	size_t position;
};

static int compare_candidates(const void *first, const void *second)
{
	const struct candidate *left = first, *right = second;

	if (priority_of(left->function) != priority_of(right->function))
		return priority_of(left->function) < priority_of(right->function) ? -1 : 1;
	return (left->position > right->position) - (left->position < right->position);
}

struct overloads *find_overloads(struct elaboration *work, const struct script *from,
				 const struct node *call)
{
	const char *key =
		arena_printf(work->arena, "%p %s %u", (const void *)from, call->text, call->count);
	struct overloads *overloads = map_get(&work->overloads, key);

	if (overloads)
		return overloads;
	function_vec named = find_functions(work, from, call->text);
	VEC(struct candidate) candidates = { 0 };

	VEC_EACH(function, &named) {
		if ((*function)->parameters.count == call->count)
			VEC_PUSH(work->arena, &candidates,
				 (struct candidate){ *function, candidates.count });
	}
	if (candidates.count > 1)
		qsort(candidates.items, candidates.count, sizeof(*candidates.items),
		      compare_candidates);
	overloads = ARENA_NEW(work->arena, struct overloads);
	VEC_EACH(candidate, &candidates)
		VEC_PUSH(work->arena, &overloads->chain, candidate->function);
	map_put(work->arena, &work->overloads, key, overloads);
	return overloads;
}

void report_unknown_function(struct elaboration *work, const struct node *call)
{
	const struct script *from = work->request->scripts.items[0];

	VEC_EACH(script, &work->scripts) {
		if (call->location &&
		    (*script)->source == location_outermost(call->location)->source)
			from = *script;
	}
	function_vec named = find_functions(work, from, call->text);

	if (named.count) {
		diag_error(work->diag, call->location, "no function '%s' takes %u argument%s",
			   call->text, call->count, call->count == 1 ? "" : "s");
		VEC_EACH(function, &named)
			diag_note(work->diag, (*function)->location, "this one takes %zu",
				  (*function)->parameters.count);
		return;
	}
	string_vec names = library_names(work->request->library, LIBRARY_FUNCTION);
	static const char *const printers[] = { "print",    "println", "printf",   "printd",
						"printdln", "sprint",  "sprintln", "sprintf" };

	MAP_EACH(entry, &work->user_functions)
		VEC_PUSH(work->arena, &names, entry->key);
	for (size_t i = 0; i < ARRAY_LENGTH(printers); i++)
		VEC_PUSH(work->arena, &names, printers[i]);
	diag_error(work->diag, call->location, "unknown function '%s'", call->text);
	diag_suggest(work->diag, call->text, &names);
}
