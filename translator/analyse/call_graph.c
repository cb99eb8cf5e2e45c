// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * What follows from who calls whom: recursion, depth, inherited effects, and which functions
 * must check a limit on entry.
 */
#include "analyse/steps.h"

enum {
	RECURSION_ALLOWANCE = 10, /* levels of nesting, by default */
	FREE_WORK = 20000, /* what a tapset function may do, loops aside, without being charged */
};

typedef VEC(struct routine *) routine_vec;

/*
 * Tarjan's algorithm, which finishes a cycle after everything that it calls. The path is a vector
 * because a chain of calls may be longer than the translator's own stack could hold.
 */
static void find_cycles(struct analysis *analysis, struct routine *handler, routine_vec *open)
{
	struct caller {
		struct routine *routine;
		size_t next_callee;
	};
	VEC(struct caller) path = { 0 };

	VEC_PUSH(analysis->arena, &path, (struct caller){ handler, 0 });
	while (path.count) {
		struct caller *caller = &path.items[path.count - 1];
		struct routine *routine = caller->routine;

		if (!routine->visit) {
			routine->visit = routine->low_link = ++analysis->visits;
			VEC_PUSH(analysis->arena, open, routine);
		}
		if (caller->next_callee == routine->callees.count) {
			path.count--;
			while (routine->low_link == routine->visit && !routine->cycle) {
				struct routine *member = open->items[--open->count];

				member->cycle = routine->visit;
				VEC_PUSH(analysis->arena, &analysis->callees_first, member);
			}
			continue;
		}
		struct routine *callee = routine->callees.items[caller->next_callee];

		if (!callee->visit) {
			VEC_PUSH(analysis->arena, &path, (struct caller){ callee, 0 });
			continue;
		}
		caller->next_callee++;
		if (callee->cycle)
			continue;
		routine->is_recursive = callee->is_recursive = true;
		if (callee->low_link < routine->low_link)
			routine->low_link = callee->low_link;
	}
}

void each_cycle(struct analysis *analysis,
		void (*visit)(void *data, struct routine **members, size_t count), void *data)
{
	struct routine **all = analysis->callees_first.items;

	for (size_t first = 0, end; first < analysis->callees_first.count; first = end) {
		for (end = first; end < analysis->callees_first.count; end++)
			if (all[end]->cycle != all[first]->cycle)
				break;
		visit(data, all + first, end - first);
	}
}

static void measure(void *data, struct routine **members, size_t count)
{
	struct analysis *analysis = data;
	unsigned height = 0;

	for (size_t i = 0; i < count; i++) {
		VEC_EACH(callee, &members[i]->callees) {
			height = larger(height, (*callee)->height + count);
			members[i]->work += (*callee)->work;
			if (members[i]->work > FREE_WORK)
				members[i]->work = FREE_WORK + 1;
		}
	}
	for (size_t i = 0; i < count; i++)
		members[i]->height = height;
	analysis->counts_nesting |= members[0]->is_recursive;
}

static void inherit_effects(void *analysis, struct routine **members, size_t count)
{
	unsigned effects = 0;

	for (size_t i = 0; i < count; i++) {
		struct routine *routine = members[i];

		effects |= routine->effects;
		if (is_charged_on_entry(routine) || counts_as_nesting(analysis, routine))
			effects |= EFFECT_FAILS;
		VEC_EACH(callee, &routine->callees)
			effects |= (*callee)->effects;
	}
	for (size_t i = 0; i < count; i++)
		members[i]->effects = effects;
}

void spread_effects(struct analysis *analysis)
{
	each_cycle(analysis, inherit_effects, analysis);
}

static void find_nested_sorts(struct analysis *analysis)
{
	for (size_t i = analysis->callees_first.count; i--;) {
		struct routine *routine = analysis->callees_first.items[i];

		if (!routine->runs_in_foreach && !routine->is_recursive)
			continue;
		VEC_EACH(callee, &routine->callees)
			(*callee)->runs_in_foreach = true;
		VEC_EACH(array, &routine->sorted)
			(*array)->has_nested_sort = true;
	}
}

void order_routines(struct analysis *analysis)
{
	const struct program *program = analysis->program;
	routine_vec open = { 0 };
	unsigned depth = 0;

	for (size_t i = 0; i < program->handlers.count; i++)
		find_cycles(analysis, &analysis->handlers[i], &open);
	each_cycle(analysis, measure, analysis);
	for (size_t i = 0; i < program->handlers.count; i++)
		depth = larger(depth, analysis->handlers[i].height);
	if (analysis->limits.max_nesting)
		analysis->counts_nesting |= analysis->limits.max_nesting < depth;
	else
		analysis->limits.max_nesting = depth + 1 + RECURSION_ALLOWANCE;
	find_nested_sorts(analysis);
	spread_effects(analysis);
}

/*
 * Tapset functions here are written in the script language where SystemTap's are C, so they are
 * spared these two limits as far as is safe: a script that fits them there fits them here.
 */
bool is_charged_on_entry(const struct routine *routine)
{
	return routine->function &&
	       (!routine->is_library || routine->is_recursive || routine->work > FREE_WORK);
}

bool counts_as_nesting(const struct analysis *analysis, const struct routine *routine)
{
	return analysis->counts_nesting && routine->function &&
	       (!routine->is_library || routine->is_recursive);
}
