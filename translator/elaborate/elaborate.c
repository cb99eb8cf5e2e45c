// SPDX-License-Identifier: GPL-2.0-or-later
/* The order of elaboration's passes, and the bookkeeping that they share. */
#include "elaborate/elaboration.h"
#include "elaborate/point_tree.h"

void use_script(struct elaboration *work, const struct script *script)
{
	char key[32];

	snprintf(key, sizeof(key), "%p", (const void *)script);
	if (!script || map_get(&work->scripts_used, key))
		return;
	map_add(work->arena, &work->scripts_used, arena_strdup(work->arena, key));
	VEC_PUSH(work->arena, &work->scripts, (struct script *)script);
}

bool is_first_failure(struct elaboration *work, const struct location *location)
{
	return map_add(work->arena, &work->failed_places,
		       arena_printf(work->arena, "%p", (const void *)location));
}

void explain_draft(struct elaboration *work, const struct draft *draft, const struct location *at)
{
	const struct context *context = draft->context;

	if (draft->function && draft->called_at && is_library_place(at))
		diag_note(work->diag, draft->called_at, "reached through this call");
	if (!context)
		return;
	for (const struct step *step = context->step; step->outer; step = step->outer)
		diag_note(work->diag, step->outer->point->location,
			  "reached through the alias '%s'",
			  point_text(work->arena, step->outer->point));
	if (context->is_used)
		diag_note(work->diag, NULL, "at the probe point %s", context->match->site.point);
}

struct elaboration *elaboration_start(const struct elaborate_request *request)
{
	struct elaboration *work = ARENA_NEW(request->diag->arena, struct elaboration);

	work->request = request;
	work->arena = request->diag->arena;
	work->diag = request->diag;
	work->environment = request->environment;
	VEC_EACH(script, &request->scripts)
		use_script(work, *script);
	work->points = point_tree_new(work->diag, request->library, &request->scripts);
	index_user_declarations(work);
	return work;
}

/* A tapset whose function or global is in use brings its probes and its top-level C along. */
static void use_referenced_scripts(struct elaboration *work)
{
	VEC_EACH(draft, &work->drafts) {
		if ((*draft)->function)
			use_script(work, (*draft)->function->script);
	}
	VEC_EACH(global, &work->globals)
		use_script(work, (*global)->script);
}

static void gather_code(struct elaboration *work)
{
	while (work->scripts_matched < work->scripts.count) {
		const struct script *script = work->scripts.items[work->scripts_matched++];

		VEC_EACH(probe, &script->probes)
			match_probe(work, *probe);
		if (work->scripts_matched < work->scripts.count)
			continue;
		build_handlers(work);
		/* First, so that no type is loaded for an alias's variable that nobody reads. */
		prune(work, PRUNE_LIBRARY_CODE);
		fold_defined(work);
		prune(work, PRUNE_LIBRARY_CODE);
		use_referenced_scripts(work);
	}
}

struct program *elaborate(const struct elaborate_request *request)
{
	unsigned earlier_errors = request->diag->error_count;
	struct elaboration *work = elaboration_start(request);

	gather_code(work);
	check_structure(work);
	choose_displayed_globals(work);
	warn_of_unassigned(work);
	if (!request->unoptimized)
		prune(work, PRUNE_ALL_CODE);
	resolve_context(work);

	/* What is still unknown after an earlier error would only repeat that error. */
	bool is_whole = work->diag->error_count == earlier_errors;

	infer_types(work);
	if (!is_whole || work->diag->error_count > earlier_errors)
		return NULL;
	choose_open_types(work);
	add_display_probe(work);
	settle_values(work);
	check_loops(work);
	if (work->diag->error_count > earlier_errors)
		return NULL;
	struct program *program = assemble_program(work);

	return work->diag->error_count > earlier_errors ? NULL : program;
}
