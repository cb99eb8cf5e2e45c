// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * -c confines probes in programs to the command and its children. Someone who probes another file,
 * and uses `-c 'sleep 10'` only as a clock, would get silence. So such a probe counts its hits, and
 * the run ends with an explanation if there was none.
 */
#include "common/file.h"
#include "elaborate/elaboration.h"

static const struct task_filter *filter_of(const struct site *site)
{
	switch (site->kind) {
	case SITE_USER_CODE:
		return site->user_code.filter;
	case SITE_PROCESS:
		return site->process.filter;
	case SITE_SYSCALL:
		return site->syscall.filter;
	default:
		return NULL;
	}
}

static bool names_other_file(const struct elaboration *work, const struct context *context)
{
	const struct task_filter *filter = filter_of(&context->match->site);
	const struct component *process = point_find(context->step->point, "process");
	string_vec words = text_split(work->arena, work->environment->command, " \t\n'\"");

	if (!filter || filter->pid || !process || !process->argument ||
	    process->argument->kind != NODE_STRING)
		return false;
	return !words.count ||
	       !text_matches(path_base(process->argument->text), path_base(words.items[0]));
}

/* probe end { if (target() && !hits) warn("...") } */
static void add_report(struct elaboration *work, const struct probe_point *point,
		       struct variable *hits)
{
	struct node_maker maker = { work->arena, point->location };
	const char *message = arena_printf(
		work->arena,
		"%s was never hit; -c confines it to the command and its children, so to probe every process, use -T SECONDS instead",
		point_text(work->arena, point));
	struct node *target = node_new(maker, NODE_CALL, 0, NULL);
	struct node *warn = NODE_MAKE(maker, NODE_CALL, node_string(maker, message));

	target->text = "target";
	warn->text = "warn";
	match_end_probe(work, NODE_MAKE(maker, NODE_IF,
					node_binary(maker, OP_AND, target,
						    node_unary(maker, OP_NOT,
							       variable_reference(maker, hits))),
					warn, NULL));
}

struct node *count_confined_hit(struct elaboration *work, const struct context *context)
{
	const struct step *step = context->step;

	while (step->outer && !step->point->condition)
		step = step->outer;
	/* A probe with a condition may be silent because it was never armed. */
	if (step->point->condition || !work->environment->command ||
	    work->environment->is_listing || is_library_place(step->point->location) ||
	    statement_is_empty(step->probe->body) || !names_other_file(work, context))
		return NULL;

	struct node_maker maker = { work->arena, step->point->location };
	const char *key = arena_printf(work->arena, "%p", (const void *)step->probe);
	struct variable *hits = map_get(&work->confined_hits, key);

	if (!hits) {
		hits = variable_new(work, "confined_hits", maker.location, STORAGE_GLOBAL);
		hits->script = step->probe->script;
		hits->is_private = true;
		map_put(work->arena, &work->confined_hits, key, hits);
		add_report(work, step->point, hits);
	}

	struct node *count = NODE_MAKE(maker, NODE_INCREMENT, variable_reference(maker, hits));

	count->op = OP_POST_INCREMENT;
	return count;
}
