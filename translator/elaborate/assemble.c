// SPDX-License-Identifier: GPL-2.0-or-later
/* Collects what has survived elaboration into a program. */
#include "elaborate/elaboration.h"

static bool does_nothing(const struct derivation *derivation)
{
	const struct context *entry = derivation->handler->context->entry;

	return !derivation->match->needs_no_handler &&
	       statement_is_empty(derivation->handler->body) &&
	       (!entry || statement_is_empty(entry->handler->body));
}

/* A script of nothing but empty probes on code or events is a way to see whether they resolve. */
static bool keeps_empty_probes(const struct elaboration *work)
{
	bool has_event = false;

	if (work->request->unoptimized || work->request->timing)
		return true;
	VEC_EACH(derivation, &work->derivations) {
		if (!does_nothing(derivation))
			return false;
		has_event |= derivation->match->provider->variable != NULL;
	}
	return has_event;
}

static void warn_of_dropping(struct elaboration *work, const struct site *site)
{
	if (site->kind != SITE_NONE && !is_library_place(site->location) &&
	    is_first_failure(work, site->location))
		diag_warning(work->diag, site->location,
			     "this probe does nothing, and is dropped; -u keeps it");
}

static void add_variable(struct arena *arena, variable_vec *list, struct variable *variable)
{
	variable->index = list->count;
	VEC_PUSH(arena, list, variable);
}

static void add_handler(struct elaboration *work, struct program *program, struct draft *draft)
{
	struct handler *handler = draft->handler;
	struct context *entry = draft->context->entry;

	if (handler->body)
		return;
	handler->body = draft->body;
	handler->index = program->handlers.count;
	VEC_PUSH(work->arena, &program->handlers, handler);
	VEC_PUSH(work->arena, &work->handlers, draft);
	if (entry && !statement_is_empty(entry->handler->body)) {
		add_handler(work, program, entry->handler);
		handler->entry = entry->handler->handler;
	}
}

/* False if no probe is left, not even one that is never armed. */
static bool add_sites(struct elaboration *work, struct program *program)
{
	bool keeps_empty = keeps_empty_probes(work), has_probe = false;

	work->handlers.count = 0;
	VEC_EACH(derivation, &work->derivations) {
		struct site *site = &derivation->match->site;

		if (!keeps_empty && does_nothing(derivation)) {
			warn_of_dropping(work, site);
			continue;
		}
		has_probe = true;
		if (site->kind == SITE_NONE)
			continue;
		add_handler(work, program, derivation->handler);
		site->handler = derivation->handler->handler;
		VEC_PUSH(work->arena, &program->sites, site);
	}
	return has_probe;
}

static void add_saved(struct arena *arena, struct handler *handler, const struct node *node)
{
	struct variable *variable = node->kind == NODE_ASSIGN ? variable_of(node->kids[0]) : NULL;

	if (variable && variable->storage == STORAGE_ENTRY)
		add_variable(arena, &handler->saved, variable);
	NODE_EACH_KID(kid, node)
		add_saved(arena, handler, *kid);
}

static void add_needs(struct program *program, const struct node *node)
{
	if (node->kind == NODE_BUILTIN)
		program->needs |= node->builtin->needs;
	NODE_EACH_KID(kid, node)
		add_needs(program, *kid);
}

static void add_draft(struct elaboration *work, struct program *program, struct draft *draft)
{
	struct function *function = draft->function;
	struct handler *handler = draft->handler;

	VEC_EACH(local, &draft->locals) {
		if ((*local)->storage == STORAGE_LOCAL)
			add_variable(work->arena, function ? &function->locals : &handler->locals,
				     *local);
	}
	if (handler && handler->entry)
		add_saved(work->arena, handler, handler->entry->body);
	if (!function)
		return;
	for (size_t i = 0; i < function->parameters.count; i++)
		function->parameters.items[i]->index = i;
	function->body = draft->body;
	function->builtin = NULL;
	function->index = program->functions.count;
	VEC_PUSH(work->arena, &program->functions, function);
}

static void add_globals(struct elaboration *work, struct program *program)
{
	VEC_EACH(global, &work->globals)
		add_variable(work->arena, &program->globals, *global);
	/* One that no code uses can still be named by -G, as long as its type is known. */
	VEC_EACH(script, &work->request->scripts) {
		VEC_EACH(global, &(*script)->globals) {
			if ((*global)->facts->round == work->round || !(*global)->initial)
				continue;
			(*global)->type =
				(*global)->initial->kind == NODE_STRING ? TYPE_STRING : TYPE_LONG;
			add_variable(work->arena, &program->globals, *global);
		}
	}
}

struct program *assemble_program(struct elaboration *work)
{
	struct program *program = ARENA_NEW(work->arena, struct program);

	if (!add_sites(work, program)) {
		diag_error(
			work->diag, NULL,
			"no probes found: the script has none, or none that matches and does something");
		return NULL;
	}
	program->names_fields = work->request->names_fields;
	count_usage(work);
	VEC_EACH(draft, &work->drafts) {
		add_draft(work, program, *draft);
		add_needs(program, (*draft)->body);
	}
	add_globals(work, program);
	VEC_EACH(script, &work->scripts) {
		VEC_EACH(code, &(*script)->embedded)
			VEC_PUSH(work->arena, &program->embedded, *code);
	}
	for (size_t i = 0; i < provider_count; i++) {
		if (providers[i]->finish)
			providers[i]->finish(work->environment, work->diag, program);
	}
	return program;
}
