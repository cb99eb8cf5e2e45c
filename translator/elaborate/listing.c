// SPDX-License-Identifier: GPL-2.0-or-later
/* -l and -L: the points that a pattern matches, and the variables that a handler has at each. */
#include "elaborate/elaboration.h"

static void add_variable(struct arena *arena, string_vec *list, const char *text)
{
	if (!string_vec_contains(list, text))
		VEC_PUSH(arena, list, text);
}

static void add_alias_variables(struct elaboration *work, const struct draft *handler,
				string_vec *list)
{
	VEC_EACH(local, &handler->locals) {
		struct variable_facts *facts = (*local)->facts;
		enum value_type type = slot_type(&facts->slot);

		if ((*local)->storage == STORAGE_LOCAL && (*local)->name[0] != '_' &&
		    facts->writes && !facts->is_unavailable && type)
			add_variable(work->arena, list,
				     arena_printf(work->arena, "%s:%s", (*local)->name,
						  value_type_name(type)));
	}
}

static string_vec variables_at(struct elaboration *work, const struct derivation *derivation)
{
	struct arena *arena = work->arena;
	struct lookup lookup = {
		work->environment, derivation->match, { arena, NULL }, work->diag
	};
	const struct provider *provider = lookup.match->provider;
	ready_local_vec ready =
		provider->locals ? provider->locals(&lookup) : (ready_local_vec){ 0 };
	string_vec list = { 0 };

	VEC_EACH(local, &ready)
		add_variable(
			arena, &list,
			arena_printf(arena, "%s:%s", local->name, value_type_name(local->type)));
	add_alias_variables(work, derivation->handler, &list);
	for (; lookup.match && lookup.match->provider->variables;
	     lookup.match = lookup.match->entry) {
		scope_variable_vec variables = lookup.match->provider->variables(&lookup);

		VEC_EACH(variable, &variables) {
			if (variable->is_available)
				add_variable(arena, &list,
					     arena_printf(arena, "$%s:%s", variable->name,
							  variable->type
								  ? ctype_spelling(variable->type)
								  : "long"));
		}
	}
	return list;
}

static void keep_common(string_vec *kept, const string_vec *other)
{
	size_t count = 0;

	VEC_EACH(variable, kept) {
		if (string_vec_contains(other, *variable))
			kept->items[count++] = *variable;
	}
	kept->count = count;
}

/* Only to learn the types of the aliases' variables, so whatever fails is left out in silence. */
static void elaborate_prologues(struct elaboration *work)
{
	work->diag = ARENA_NEW(work->arena, struct diag);
	work->diag->arena = work->arena;
	build_handlers(work);
	fold_defined(work);
	resolve_context(work);
	infer_types(work);
}

string_vec elaborate_listing(const struct elaborate_request *request, bool variables)
{
	struct elaboration *work = elaboration_start(request);
	struct map points = { 0 };
	string_vec lines = { 0 };

	match_probe(work, request->scripts.items[0]->probes.items[0]);
	if (variables)
		elaborate_prologues(work);
	VEC_EACH(derivation, &work->derivations) {
		string_vec here = variables ? variables_at(work, derivation) : (string_vec){ 0 };
		string_vec *known = map_get(&points, derivation->match->site.name);

		if (known)
			keep_common(known, &here);
		else
			map_put(work->arena, &points, derivation->match->site.name,
				arena_copy(work->arena, &here, sizeof(here)));
	}
	MAP_EACH(point, &points) {
		const string_vec *known = point->value;

		VEC_PUSH(work->arena, &lines,
			 arena_printf(work->arena, "%s%s%s", point->key, known->count ? " " : "",
				      text_join(work->arena, known, " ")));
	}
	string_vec_sort(&lines);
	return lines;
}
