// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * What follows from who calls whom: recursion, depth, inherited effects, which functions must
 * check a limit on entry, and how much memory a chain of frames can take.
 */
#include "emit/emitter.h"

enum {
	RECURSION_ALLOWANCE = 10, /* levels of nesting, by default */
	FREE_WORK = 20000, /* what a tapset function may do, loops aside, without being charged */
};

typedef VEC(struct routine *) routine_vec;

/*
 * Tarjan's algorithm, which finishes a cycle after everything that it calls. The path is a vector
 * because a chain of calls may be longer than the translator's own stack could hold.
 */
static void find_cycles(struct emitter *emitter, struct routine *handler, routine_vec *open)
{
	struct caller {
		struct routine *routine;
		size_t next_callee;
	};
	VEC(struct caller) path = { 0 };

	VEC_PUSH(emitter->arena, &path, (struct caller){ handler, 0 });
	while (path.count) {
		struct caller *caller = &path.items[path.count - 1];
		struct routine *routine = caller->routine;

		if (!routine->visit) {
			routine->visit = routine->low_link = ++emitter->visits;
			VEC_PUSH(emitter->arena, open, routine);
		}
		if (caller->next_callee == routine->callees.count) {
			path.count--;
			while (routine->low_link == routine->visit && !routine->cycle) {
				struct routine *member = open->items[--open->count];

				member->cycle = routine->visit;
				VEC_PUSH(emitter->arena, &emitter->callees_first, member);
			}
			continue;
		}
		struct routine *callee = routine->callees.items[caller->next_callee];

		if (!callee->visit) {
			VEC_PUSH(emitter->arena, &path, (struct caller){ callee, 0 });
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

/* Calls `visit` on each cycle, or routine outside any, after those that it calls. */
static void each_cycle(struct emitter *emitter,
		       void (*visit)(struct emitter *, struct routine **members, size_t count))
{
	struct routine **all = emitter->callees_first.items;

	for (size_t first = 0, end; first < emitter->callees_first.count; first = end) {
		for (end = first; end < emitter->callees_first.count; end++)
			if (all[end]->cycle != all[first]->cycle)
				break;
		visit(emitter, all + first, end - first);
	}
}

static void measure(struct emitter *emitter, struct routine **members, size_t count)
{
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
	emitter->counts_nesting |= members[0]->is_recursive;
}

static void inherit_effects(struct emitter *emitter, struct routine **members, size_t count)
{
	unsigned effects = 0;

	for (size_t i = 0; i < count; i++) {
		struct routine *routine = members[i];

		effects |= routine->effects;
		if (is_charged_on_entry(routine) || counts_as_nesting(emitter, routine) ||
		    routine->stack.is_checked)
			effects |= EFFECT_FAILS;
		VEC_EACH(callee, &routine->callees)
			effects |= (*callee)->effects;
	}
	for (size_t i = 0; i < count; i++)
		members[i]->effects = effects;
}

void spread_effects(struct emitter *emitter)
{
	each_cycle(emitter, inherit_effects);
}

static void find_nested_sorts(struct emitter *emitter)
{
	for (size_t i = emitter->callees_first.count; i--;) {
		struct routine *routine = emitter->callees_first.items[i];

		if (!routine->runs_in_foreach && !routine->is_recursive)
			continue;
		VEC_EACH(callee, &routine->callees)
			(*callee)->runs_in_foreach = true;
		VEC_EACH(array, &routine->sorted)
			(*array)->has_nested_sort = true;
	}
}

void order_routines(struct emitter *emitter)
{
	const struct program *program = emitter->program;
	routine_vec open = { 0 };
	unsigned depth = 0;

	for (size_t i = 0; i < program->handlers.count; i++)
		find_cycles(emitter, &emitter->handlers[i], &open);
	each_cycle(emitter, measure);
	for (size_t i = 0; i < program->handlers.count; i++)
		depth = larger(depth, emitter->handlers[i].height);
	if (emitter->limits.max_nesting)
		emitter->counts_nesting |= emitter->limits.max_nesting < depth;
	else
		emitter->limits.max_nesting = depth + 1 + RECURSION_ALLOWANCE;
	find_nested_sorts(emitter);
	measure_stacks(emitter);
	spread_effects(emitter);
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

bool counts_as_nesting(const struct emitter *emitter, const struct routine *routine)
{
	return emitter->counts_nesting && routine->function &&
	       (!routine->is_library || routine->is_recursive);
}

static void add_up_frames(struct emitter *emitter, struct routine **members, size_t count)
{
	uint64_t own = 0, below = 0;

	for (size_t i = 0; i < count; i++) {
		own = larger(own, members[i]->frame_bytes);
		VEC_EACH(callee, &members[i]->callees)
			below = larger(below, (*callee)->stack_bytes);
	}
	/* The call that finds itself too deep has a frame too. */
	if (members[0]->is_recursive)
		own *= emitter->limits.max_nesting + 1;
	for (size_t i = 0; i < count; i++)
		members[i]->stack_bytes = own + below;
}

uint64_t size_frames(struct emitter *emitter)
{
	uint64_t most = 0;

	each_cycle(emitter, add_up_frames);
	VEC_EACH(routine, &emitter->callees_first)
		most = larger(most, (*routine)->stack_bytes);
	return most;
}
