// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Decides how handlers stay atomic with respect to the globals that they use, at the least cost.
 * Only handlers that can run beside others count. A global that they only read has no lock. One
 * that the busy ones only add to is kept per CPU, and has a lock only if another reads it
 * meanwhile. Globals that the same handlers use in the same ways share one lock.
 */
#include "analyse/steps.h"

static void add_user(struct analysis *analysis, struct routine *handler, struct global_use use)
{
	struct global *global = use.global;

	if (!global->users.count || global->users.items[global->users.count - 1].handler != handler)
		VEC_PUSH(analysis->arena, &global->users,
			 (struct global_user){ .handler = handler });
	global->users.items[global->users.count - 1].uses |= use.uses;
}

static void find_uses(struct analysis *analysis)
{
	VEC(struct routine *) waiting = { 0 };

	for (size_t i = 0; i < analysis->program->handlers.count; i++) {
		struct routine *handler = &analysis->handlers[i];

		analysis->visits++;
		if (handler->is_concurrent)
			VEC_PUSH(analysis->arena, &waiting, handler);
		while (waiting.count) {
			struct routine *routine = waiting.items[--waiting.count];

			if (routine->visit == analysis->visits)
				continue;
			routine->visit = analysis->visits;
			VEC_EACH(use, &routine->uses)
				add_user(analysis, handler, *use);
			VEC_EACH(callee, &routine->callees)
				VEC_PUSH(analysis->arena, &waiting, *callee);
		}
	}
}

/* Collecting visits every CPU's totals, which pays only in a handler that reports now and then. */
static bool can_afford_collecting(const struct variable *variable, const struct routine *handler)
{
	if (variable->type == TYPE_STATS || (handler->effects & EFFECT_ITERATES))
		return true;
	return !variable->key_count && (handler->effects & EFFECT_PRINTS);
}

static bool suits_per_cpu_totals(const struct global *global)
{
	const struct variable *variable = global->variable;
	bool has_adder = false;

	/* Wrapping deletes, and a variance is not kept in parts. */
	if (variable->wraps || global->is_seen_by_c ||
	    (variable->extractors & 1u << (OP_VARIANCE - OP_COUNT)))
		return false;
	VEC_EACH(user, &global->users) {
		if (user->uses == USE_ADD)
			has_adder = true;
		else if (!can_afford_collecting(variable, user->handler))
			return false;
	}
	return has_adder;
}

static unsigned shared_use(const struct global *global)
{
	return global->is_per_cpu ? USE_ADD : USE_READ;
}

static bool needs_lock(const struct global *global)
{
	VEC_EACH(user, &global->users)
		if (user->uses != shared_use(global))
			return true;
	return false;
}

static enum lock_mode lock_mode(const struct global *global, const struct global_user *user)
{
	if (user->uses != shared_use(global))
		return global->is_per_cpu ? LOCK_COLLECT : LOCK_WRITE;
	return global->is_per_cpu ? LOCK_ADD : LOCK_READ;
}

static const struct lock *lock_of(struct analysis *analysis, struct map *locks,
				  const struct global *global)
{
	struct arena *arena = analysis->arena;
	struct buffer users = { .arena = arena };

	VEC_EACH(user, &global->users)
		buffer_printf(&users, "%u %d,", user->handler->handler->index,
			      lock_mode(global, user));

	struct lock *lock = map_get(locks, buffer_text(&users));

	if (lock)
		return lock;
	lock = ARENA_NEW(arena, struct lock);
	lock->index = analysis->locks.count;
	lock->first_global = global->variable;
	lock->has_adders = global->is_per_cpu;
	VEC_PUSH(arena, &analysis->locks, lock);
	map_put(arena, locks, buffer_text(&users), lock);
	/* Every handler lists its locks in the order in which they are made. */
	VEC_EACH(user, &global->users)
		VEC_PUSH(arena, &user->handler->locks,
			 (struct lock_use){ lock, lock_mode(global, user) });
	return lock;
}

void plan_locks(struct analysis *analysis)
{
	struct map locks = { 0 };

	find_uses(analysis);
	for (size_t i = 0; i < analysis->program->globals.count; i++) {
		struct global *global = &analysis->globals[i];

		global->is_per_cpu = suits_per_cpu_totals(global);
		if (needs_lock(global))
			global->lock = lock_of(analysis, &locks, global);
	}
	VEC_EACH(routine, &analysis->callees_first)
		VEC_EACH(use, &(*routine)->uses)
			if (use->global->lock)
				(*routine)->effects |= EFFECT_LOCKS;
	spread_effects(analysis);
}
