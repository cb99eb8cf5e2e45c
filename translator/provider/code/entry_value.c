// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * No probe points of its own. For each entry value that survives in the program, it adds a probe at
 * the function's entry which keeps the register for the rest of the call.
 */
#include "provider/code/entry_value.h"

struct kept_register {
	struct match *entry; /* NULL if it cannot be probed */
	struct node *value;
	int64_t frame_offset;
	int64_t key; /* its position in the map */
	const struct location *location;
	bool is_used;
};

static struct map *kept_registers(struct probe_environment *environment)
{
	return provider_state(environment, "entry values", sizeof(struct map));
}

static void add_component(struct node_maker maker, struct probe_point *point, const char *name,
			  const char *argument)
{
	VEC_PUSH(maker.arena, &point->components,
		 (struct component){ name, argument ? node_string(maker, argument) : NULL,
				     maker.location });
}

static struct match *match_entry(const struct lookup *lookup, const struct symbol *function)
{
	const struct image *image = lookup->match->code->image;
	struct probe_point *point = ARENA_NEW(lookup->maker.arena, struct probe_point);
	struct diag ignored = { .arena = lookup->maker.arena };
	match_vec matches = { 0 };

	point->location = lookup->maker.location;
	if (image->kind == IMAGE_KERNEL)
		add_component(lookup->maker, point, "kernel", NULL);
	else if (image->kind == IMAGE_MODULE)
		add_component(lookup->maker, point, "module", image->path);
	else
		add_component(lookup->maker, point, "process", image->name);
	add_component(lookup->maker, point, "function", function->name);
	add_component(lookup->maker, point, "call", NULL);
	lookup->match->provider->resolve(lookup->environment, &ignored, point, &matches);
	VEC_EACH(match, &matches)
		if ((*match)->code->is_entry && (*match)->code->symbol == function)
			return *match;
	return NULL;
}

struct node *entry_value_node(const struct lookup *lookup, const struct entry_register *wanted)
{
	struct arena *arena = lookup->environment->arena;
	struct map *all = kept_registers(lookup->environment);
	const char *name =
		arena_printf(arena, "%p %d", (const void *)wanted->function, wanted->number);
	struct kept_register *kept = map_get(all, name);

	if (!kept) {
		kept = ARENA_NEW(arena, struct kept_register);
		*kept = (struct kept_register){
			.entry = match_entry(lookup, wanted->function),
			.value = node_clone(arena, wanted->value),
			.frame_offset = wanted->frame_offset,
			.key = (int64_t)all->entries.count,
			.location = lookup->maker.location,
		};
		map_put(arena, all, name, kept);
	}
	if (!kept->entry)
		return NULL;
	return node_intrinsic(
		lookup->maker, INTRINSIC_ENTRY_VALUE,
		NODE_KIDS(node_number(lookup->maker, kept->key), wanted->frame_address));
}

static bool mark_used(struct node **slot, void *all)
{
	if (node_is_intrinsic(*slot, INTRINSIC_ENTRY_VALUE)) {
		struct kept_register *kept =
			((struct map *)all)->entries.items[(*slot)->kids[0]->number].value;

		kept->is_used = true;
	}
	return true;
}

static void add_site(struct arena *arena, struct program *program, const struct kept_register *kept)
{
	struct node_maker maker = { arena, kept->location };
	struct site *site = arena_copy(arena, &kept->entry->site, sizeof(*site));
	struct handler *handler = ARENA_NEW(arena, struct handler);
	struct node *keep = node_intrinsic(maker, INTRINSIC_ENTRY_VALUE_KEEP,
					   NODE_KIDS(node_number(maker, kept->key), kept->value,
						     node_number(maker, kept->frame_offset)));

	handler->body = NODE_MAKE(maker, NODE_BLOCK, keep);
	handler->location = site->location = kept->location;
	handler->index = (unsigned)program->handlers.count;
	site->handler = handler;
	site->name = site->point;
	VEC_PUSH(arena, &program->handlers, handler);
	VEC_PUSH(arena, &program->sites, site);
}

static void finish(struct probe_environment *environment, UNUSED struct diag *diag,
		   struct program *program)
{
	struct map *all = kept_registers(environment);

	if (!all->entries.count)
		return;
	VEC_EACH(handler, &program->handlers)
		node_walk(&(*handler)->body, mark_used, all);
	VEC_EACH(function, &program->functions)
		node_walk(&(*function)->body, mark_used, all);
	MAP_EACH(entry, all)
		if (((const struct kept_register *)entry->value)->is_used)
			add_site(environment->arena, program, entry->value);
}

const struct provider entry_value_provider = {
	.forms = (const char *const[]){ NULL },
	.finish = finish,
};
