// SPDX-License-Identifier: GPL-2.0-or-later
/* The places of variables and temporaries, and the raising of errors. */
#include "backend/bpf/generate/generator.h"
#include "common/text.h"

void give_back(struct generator *generator, struct mark mark)
{
	/* The value that is being returned may lie in any of them. */
	if (generator->frame->has_returned)
		return;
	generator->writer.slots_end = mark.slots_end;
	generator->buffers_end = mark.buffers_end;
}

static const struct term *in_context(struct generator *generator, int64_t offset)
{
	struct writer *writer = &generator->writer;

	return plus(writer, slot_at(writer, CONTEXT_OFFSET(self), CHANGED_BY_NOTHING), offset);
}

const struct term *take_buffer(struct generator *generator, uint64_t bytes)
{
	generator->buffers_end += bytes;
	generator->most_buffers_end = larger(generator->most_buffers_end, generator->buffers_end);
	return in_context(generator, -(int64_t)generator->buffers_end);
}

const struct term *take_string_buffer(struct generator *generator)
{
	return take_buffer(generator, string_room(generator->object));
}

const struct term *runtime_variable(struct generator *generator, const char *name)
{
	struct object *object = generator->object;
	struct writer *writer = &generator->writer;
	const struct own_variable *own = map_get(&object->runtime.variables, name);
	int offset;

	if (own)
		return own->is_buffer ? in_context(generator, -(int64_t)own->offset)
				      : slot_at(writer, own->offset, CHANGED_BY_ANY_CODE);
	if (text_starts_with(name, "my_") && (offset = context_member_offset(name + 3)) >= 0)
		return slot_at(writer, offset, CHANGED_BY_ANY_CODE);
	if (!text_starts_with(name, "run_") || (offset = run_member_offset(name + 4)) < 0)
		return NULL;
	map_add(object->arena, &object->used_run_members, name);
	return load(writer, number(generator, TAP_BPF_RUN_ADDRESS + offset), 8);
}

void set_variable(struct generator *generator, const char *name, int64_t value)
{
	assign(&generator->writer, runtime_variable(generator, name), number(generator, value));
}

const struct term *slot_in_row(struct generator *generator, unsigned offset,
			       const struct term *index)
{
	struct writer *writer = &generator->writer;

	if (is_constant(index))
		return slot_at(writer, offset + 8 * index->number, CHANGED_BY_ANY_CODE);
	return load(writer,
		    operate(writer, BPF_ADD, in_context(generator, offset),
			    operate(writer, BPF_LSH, index, number(generator, 3))),
		    8);
}

/* A script's names are not unique within a routine, and the runtime's are not bound. */
static const char *key_of(const struct generator *generator, const struct variable *variable,
			  const char *name)
{
	return generator->frame->routine ? arena_printf(generator->arena, "%p", (void *)variable)
					 : name;
}

struct binding *binding_of(const struct generator *generator, const struct node *name)
{
	return name->kind != NODE_NAME ? NULL
				       : map_get(&generator->frame->bindings,
						 key_of(generator, name->variable, name->text));
}

static void count_assignment(struct generator *generator, struct map *counts,
			     const struct node *target, uintptr_t weight)
{
	if (!target || target->kind != NODE_NAME)
		return;

	const char *key = key_of(generator, target->variable, target->text);

	map_put(generator->arena, counts, key, (void *)((uintptr_t)map_get(counts, key) + weight));
}

/* A variable whose count is 1 gets its value by one plain assignment, which runs at most once. */
static void survey(struct generator *generator, struct map *counts, const struct node *node,
		   bool in_loop)
{
	if (node->kind == NODE_ASSIGN || node->kind == NODE_INCREMENT || node->kind == NODE_DELETE)
		count_assignment(generator, counts, node->kids[0],
				 in_loop || node->kind != NODE_ASSIGN || node->op ? 2 : 1);
	if (node->kind == NODE_TRY)
		count_assignment(generator, counts, node->kids[1], 2);
	if (node->kind == NODE_FOREACH) {
		NODE_EACH_KID(key, node->kids[FOREACH_KEYS])
			count_assignment(generator, counts, *key, 2);
		count_assignment(generator, counts, node->kids[FOREACH_VALUE], 2);
	}
	NODE_EACH_KID(kid, node)
		survey(generator, counts, *kid,
		       in_loop || node->kind == NODE_FOR || node->kind == NODE_FOREACH);
}

static const struct map *assignments_in(struct generator *generator, const struct node *body)
{
	struct map *surveys = &generator->object->surveys;
	const char *key = arena_printf(generator->arena, "assignments %p", (const void *)body);
	struct map *counts = map_get(surveys, key);

	if (!counts) {
		counts = ARENA_NEW(generator->arena, struct map);
		survey(generator, counts, body, false);
		map_put(generator->arena, surveys, key, counts);
	}
	return counts;
}

/* `first` is NULL for a local of the runtime's, which is assigned before it is read. */
static void bind(struct generator *generator, const char *key, const struct map *counts,
		 const struct term *first, enum value_type type)
{
	struct binding *binding = ARENA_NEW(generator->arena, struct binding);

	binding->assignments = (uintptr_t)map_get(counts, key);
	binding->term =
		binding->assignments ? new_slot(&generator->writer, CHANGED_BY_OWN_CODE) : first;
	if (binding->assignments && first)
		assign(&generator->writer, binding->term, first);
	if (binding->assignments && type == TYPE_STRING)
		binding->buffer = take_string_buffer(generator);
	if (first && !generator->frame->routine)
		binding->assignments *= 2;
	map_put(generator->arena, &generator->frame->bindings, key, binding);
}

void bind_variables(struct generator *generator, const struct node *body,
		    const variable_vec *locals)
{
	struct frame *frame = generator->frame;
	const struct map *counts = assignments_in(generator, body);

	for (size_t i = 0; frame->function && i < frame->function->parameters.count; i++) {
		const struct variable *parameter = frame->function->parameters.items[i];

		bind(generator, key_of(generator, parameter, parameter->name), counts,
		     frame->arguments[i], parameter->type);
	}
	VEC_EACH(local, locals)
		bind(generator, key_of(generator, *local, NULL), counts, number(generator, 0),
		     (*local)->type);
	if (frame->routine)
		return;
	MAP_EACH(local, counts)
		if (!map_get(&frame->bindings, local->key) &&
		    !text_starts_with(local->key, "my_") && !text_starts_with(local->key, "run_"))
			bind(generator, local->key, counts, NULL, TYPE_LONG);
}

void blame(struct generator *generator, const struct location *at)
{
	const struct routine *routine = generator->frame->routine;

	if (!routine || !at || (is_library_code(at) && !routine->handler))
		return;
	if (is_library_code(at) && generator->frame->called_at)
		at = generator->frame->called_at;
	set_variable(
		generator, "my_place",
		(int64_t)memory_string(&generator->object->memory,
				       location_text(generator->arena, location_outermost(at))));
}

void fail_unless(struct generator *generator, const struct node *node, const struct term *condition,
		 const char *message)
{
	struct label *holds = new_label(generator);

	jump_if(&generator->writer, condition, true, holds);
	blame(generator, node->location);
	set_variable(generator, "my_error",
		     (int64_t)memory_string(&generator->object->memory, message));
	go_to(generator, generator->frame->on_error);
	place_label(generator, holds);
}

void refuse_here(struct generator *generator, const struct location *at, const char *what,
		 const char *why)
{
	if (is_unreachable(generator))
		return;
	if (is_library_code(at) && generator->user_place)
		at = generator->user_place;
	refuse(generator->object, at, what, why);
}
