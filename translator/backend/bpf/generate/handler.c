// SPDX-License-Identifier: GPL-2.0-or-later
/* Handlers: the choice among them, their budget of actions, their locks, and their errors. */
#include <inttypes.h>
#include <stdlib.h>

#include "backend/bpf/generate/generator.h"

void take_locks_for(struct generator *generator, const struct node *node)
{
	struct frame *frame = generator->frame;
	struct object *object = generator->object;

	if (frame->is_locked || !frame->routine || !frame->routine->locks.count || !node ||
	    !needs_locks(object->analysis, node))
		return;
	jump_if(&generator->writer,
		RUNTIME(generator, "take_locks",
			number(generator, (int64_t)lock_list(object, frame->routine))),
		false, frame->on_next);
	frame->is_locked = true;
}

static unsigned statements_outside_loops(const struct node *node)
{
	unsigned count = 0;

	if (!node_is_statement(node) || node->kind == NODE_FOR || node->kind == NODE_FOREACH)
		return 0;
	NODE_EACH_KID(kid, node)
		count += !is_library_code((*kid)->location) + statements_outside_loops(*kid);
	return count;
}

static void clear_saved(struct generator *generator, const variable_vec *saved)
{
	struct writer *writer = &generator->writer;

	for (size_t i = 0; i < saved->count; i++)
		assign(writer,
		       load(writer,
			    plus(writer, runtime_variable(generator, "my_saved"),
				 (int64_t)saved_bytes(generator->object, saved, i)),
			    8),
		       number(generator, 0));
}

/* A hit that cannot have its locks goes to `on_next`, which no statement of a handler uses. */
static void generate_handler(struct generator *generator, const struct handler *handler,
			     const struct term *went_through, struct label *failed)
{
	struct object *object = generator->object;
	const struct routine *routine = &object->analysis->handlers[handler->index];
	struct frame *caller = generator->frame;
	struct mark mark = take_mark(generator);
	struct frame frame = {
		.routine = routine,
		.caller = caller,
		.called_at = is_library_code(handler->location) ? NULL : handler->location,
		.on_return = new_label(generator),
		.on_next = new_label(generator),
		.on_error = failed,
		.conditions = 1,
		/*
		 * Statements that run at most once need no counting if they are too few to matter.
		 */
		.charges_outside_loops =
			statements_outside_loops(handler->body) > object->limits->max_action / 4,
	};

	generator->frame = &frame;
	generator->user_place = frame.called_at;
	if (routine->is_concurrent &&
	    ((routine->effects & EFFECT_FAILS) || frame.charges_outside_loops))
		call_runtime(generator, "allow_actions", NULL, 0);
	bind_variables(generator, handler->body, &handler->locals);
	if (routine->is_entry_handler)
		clear_saved(generator, routine->saved);
	generate_block(generator, handler->body, 0, handler->location);
	place_label(generator, frame.on_return);
	assign(&generator->writer, went_through, number(generator, 1));
	place_label(generator, frame.on_next);
	generator->frame = caller;
	/*
	 * Output takes its place in the order before another handler can see what this one changed.
	 */
	if (routine->effects & (EFFECT_PRINTS | EFFECT_MAY_PRINT))
		call_runtime(generator, "commit_output", NULL, 0);
	if (routine->locks.count)
		RUNTIME(generator, "release_locks",
			number(generator, (int64_t)lock_list(object, routine)));
	give_back(generator, mark);
}

struct choice {
	const struct term *which, *went_through;
	struct label *failed, *done;
};

/* A binary search among handlers that are in order. A handler's number is its index plus one. */
static void choose(struct generator *generator, const struct choice *choice,
		   const struct handler **handlers, size_t count)
{
	struct label *upper = new_label(generator);

	if (count == 1) {
		generate_handler(generator, *handlers, choice->went_through, choice->failed);
		go_to(generator, choice->done);
		return;
	}
	jump_if(&generator->writer,
		compare(&generator->writer, BPF_JGT, choice->which,
			number(generator, handlers[count / 2]->index)),
		true, upper);
	choose(generator, choice, handlers, count / 2);
	place_label(generator, upper);
	choose(generator, choice, handlers + count / 2, count - count / 2);
}

static int by_index(const void *left, const void *right)
{
	return (int)(*(const struct handler *const *)left)->index -
	       (int)(*(const struct handler *const *)right)->index;
}

const struct term *dispatch_handlers(struct generator *generator, const struct term *which)
{
	struct writer *writer = &generator->writer;
	handler_vec *handlers = &generator->handlers;

	if (!handlers->count)
		return number(generator, 1);

	const struct choice choice = {
		.which = handlers->count > 1 ? settle(writer, which) : which,
		.went_through = new_slot(writer, CHANGED_BY_NOTHING),
		.failed = new_label(generator),
		.done = new_label(generator),
	};

	qsort(handlers->items, handlers->count, sizeof(const struct handler *), by_index);
	assign(writer, choice.went_through, number(generator, 0));
	choose(generator, &choice, handlers->items, handlers->count);
	place_label(generator, choice.failed);
	call_runtime(generator, "wind_up_failure", NULL, 0);
	place_label(generator, choice.done);
	return choice.went_through;
}
