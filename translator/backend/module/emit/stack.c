// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * How much of the kernel's stack the script's own C can take. A hit that finds less is skipped
 * before it has any effect.
 *
 * The C compiler decides a frame's size, but a small routine's is bounded by its variables and its
 * length. Where there is no such bound, or where asking for all of it would skip too many hits, a
 * routine also looks at the stack when it starts: a large routine, a recursive one, and one with a
 * long chain of calls below it.
 */
#include "backend/module/emit/writer.h"

enum {
	SMALL_ROUTINE_NODES = 160,
	BYTES_PER_NODE = 2, /* for temporaries, and for values that the compiler keeps */
	LONG_CHAIN_WORDS = 512, /* a quarter of a kernel stack */
};

static uint64_t long_chain(const struct emitter *emitter)
{
	return LONG_CHAIN_WORDS * (uint64_t)emitter->options->target->arch->word_size;
}

static uint64_t frame_bound(const struct emitter *emitter, const struct routine *routine)
{
	const struct function *function = routine->function;
	uint64_t variables = function ? function->locals.count + function->parameters.count
				      : routine->handler->locals.count;

	return emitter->options->target->arch->call_frame_bytes +
	       8 * (variables > STACK_LOCALS || routine->is_recursive ? 0 : variables) +
	       BYTES_PER_NODE * smaller(routine->nodes, SMALL_ROUTINE_NODES);
}

static void measure_stack(const struct emitter *emitter, struct routine *routine)
{
	struct stack_need *need = &c_routine_of(emitter, routine)->stack;
	uint64_t chain = 0;

	need->frame = frame_bound(emitter, routine);
	VEC_EACH(each, &routine->callees) {
		const struct routine *callee = *each;
		const struct stack_need *below = &c_routine_of(emitter, callee)->stack;

		/* One in the same cycle may not have been measured yet. */
		if (callee->is_recursive || below->is_checked)
			need->unchecked = larger(need->unchecked, frame_bound(emitter, callee));
		else
			need->unchecked = larger(need->unchecked, below->frame + below->unchecked);
		chain = larger(chain, below->chain);
	}
	need->chain = need->frame + larger(need->unchecked, smaller(chain, long_chain(emitter)));
	/* A large routine may be written in parts, and then has two frames. */
	if (routine->nodes > SMALL_ROUTINE_NODES)
		need->chain += need->frame;
	need->is_checked =
		routine->is_recursive || routine->nodes > SMALL_ROUTINE_NODES ||
		(routine->function && need->frame + need->unchecked > long_chain(emitter) / 2);
	if (need->is_checked)
		routine->effects |= EFFECT_FAILS;
}

void measure_stacks(struct emitter *emitter)
{
	VEC_EACH(routine, &emitter->analysis->callees_first)
		measure_stack(emitter, *routine);
	spread_effects(emitter->analysis);
}

uint64_t stack_for_hit(const struct emitter *emitter)
{
	uint64_t most = 0;

	VEC_EACH(routine, &emitter->analysis->callees_first)
		if ((*routine)->is_concurrent)
			most = larger(most, c_routine_of(emitter, *routine)->stack.chain);
	return most;
}

void write_stack_check(struct writer *writer, const struct location *at)
{
	const struct stack_need *need = &writer->own->stack;

	if (need->is_checked)
		line(writer, "TAP_CHECK_STACK(%llu, %s);",
		     (unsigned long long)need->unchecked + (writer->has_parts ? need->frame : 0),
		     at ? error_exit(writer, at) : "NULL, out");
}

static void add_up_frames(void *data, struct routine **members, size_t count)
{
	const struct emitter *emitter = data;
	uint64_t own = 0, below = 0;

	for (size_t i = 0; i < count; i++) {
		own = larger(own, c_routine_of(emitter, members[i])->frame_bytes);
		VEC_EACH(callee, &members[i]->callees)
			below = larger(below, c_routine_of(emitter, *callee)->stack_bytes);
	}
	/* The call that finds itself too deep has a frame too. */
	if (members[0]->is_recursive)
		own *= emitter->limits->max_nesting + 1;
	for (size_t i = 0; i < count; i++)
		c_routine_of(emitter, members[i])->stack_bytes = own + below;
}

/* The per-CPU memory for the longest chain of frames, which is not on the kernel's stack. */
uint64_t size_frames(struct emitter *emitter)
{
	uint64_t most = 0;

	each_cycle(emitter->analysis, add_up_frames, emitter);
	VEC_EACH(routine, &emitter->analysis->callees_first)
		most = larger(most, c_routine_of(emitter, *routine)->stack_bytes);
	return most;
}
