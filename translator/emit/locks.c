// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Decides how handlers stay atomic with respect to the globals that they use, at the least cost.
 * Only handlers that can run beside others count. A global that they only read has no lock. One
 * that the busy ones only add to is kept per CPU, and has a lock only if another reads it
 * meanwhile. Globals that the same handlers use in the same ways share one lock.
 */
#include "emit/emitter.h"

static void add_user(struct emitter *emitter, struct routine *handler, struct global_use use)
{
	struct global *global = use.global;

	if (!global->users.count || global->users.items[global->users.count - 1].handler != handler)
		VEC_PUSH(emitter->arena, &global->users,
			 (struct global_user){ .handler = handler });
	global->users.items[global->users.count - 1].uses |= use.uses;
}

static void find_uses(struct emitter *emitter)
{
	VEC(struct routine *) waiting = { 0 };

	for (size_t i = 0; i < emitter->program->handlers.count; i++) {
		struct routine *handler = &emitter->handlers[i];

		emitter->visits++;
		if (handler->is_concurrent)
			VEC_PUSH(emitter->arena, &waiting, handler);
		while (waiting.count) {
			struct routine *routine = waiting.items[--waiting.count];

			if (routine->visit == emitter->visits)
				continue;
			routine->visit = emitter->visits;
			VEC_EACH(use, &routine->uses)
				add_user(emitter, handler, *use);
			VEC_EACH(callee, &routine->callees)
				VEC_PUSH(emitter->arena, &waiting, *callee);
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

	/* Wrapping deletes, and a variance depends on the order of its samples. */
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

static const char *lock_mode(const struct global *global, const struct global_user *user)
{
	if (user->uses != shared_use(global))
		return global->is_per_cpu ? "TAP_LOCK_COLLECT" : "TAP_LOCK_WRITE";
	return global->is_per_cpu ? "TAP_LOCK_ADD" : "TAP_LOCK_READ";
}

static const struct lock *lock_of(struct emitter *emitter, struct map *locks,
				  const struct global *global)
{
	struct arena *arena = emitter->arena;
	struct buffer users = { .arena = arena };

	VEC_EACH(user, &global->users)
		buffer_printf(&users, "%u %s,", user->handler->handler->index,
			      lock_mode(global, user));

	struct lock *lock = map_get(locks, buffer_text(&users));

	if (lock)
		return lock;
	lock = ARENA_NEW(arena, struct lock);
	lock->name = unique_name(arena, &emitter->names, "lock_", global->variable->name);
	lock->has_adders = global->is_per_cpu;
	VEC_PUSH(arena, &emitter->locks, lock);
	map_put(arena, locks, buffer_text(&users), lock);
	/* Every handler lists its locks in the order in which they are made. */
	VEC_EACH(user, &global->users)
		VEC_PUSH(arena, &user->handler->locks,
			 (struct lock_use){ lock, lock_mode(global, user) });
	return lock;
}

void plan_locks(struct emitter *emitter)
{
	struct map locks = { 0 };

	find_uses(emitter);
	for (size_t i = 0; i < emitter->program->globals.count; i++) {
		struct global *global = &emitter->globals[i];

		global->is_per_cpu = suits_per_cpu_totals(global);
		if (needs_lock(global))
			global->lock = lock_of(emitter, &locks, global);
	}
	VEC_EACH(routine, &emitter->callees_first)
		VEC_EACH(use, &(*routine)->uses)
			if (use->global->lock)
				(*routine)->effects |= EFFECT_LOCKS;
	spread_effects(emitter);
}

void write_locks(struct emitter *emitter)
{
	VEC_EACH(each, &emitter->locks) {
		const struct lock *lock = *each;

		need_data(emitter, "lock");
		buffer_printf(&emitter->data, "static struct tap_lock %s", lock->name);
		if (lock->has_adders) {
			buffer_printf(&emitter->cpu_members, "\tuint32_t %s;\n", lock->name);
			buffer_printf(&emitter->data, " = { .adder_offset = CPU_OFFSET(%s) }",
				      lock->name);
		}
		buffer_add_text(&emitter->data, ";\n");
	}
}
