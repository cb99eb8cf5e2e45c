// SPDX-License-Identifier: GPL-2.0-or-later
/* Gives a script's globals, locks and patterns their places in its memory. */
#include <inttypes.h>

#include "backend/bpf/object.h"
#include "backend/bpf/records.h"
#include "regex/regex.h"
#include "tap/layout.h"
#include "tap/regex.h"

static bool has_extractor(const struct variable *variable, enum op op)
{
	return variable->extractors & 1u << (op - OP_COUNT);
}

static uint64_t bytes_of(const struct object *object, const struct variable *variable,
			 enum value_type type)
{
	if (type == TYPE_STATS)
		return TAP_STAT_BYTES(bucket_count(variable), has_extractor(variable, OP_VARIANCE));
	return type == TYPE_STRING ? string_room(object) : sizeof(int64_t);
}

uint64_t saved_bytes(const struct object *object, const variable_vec *saved, size_t count)
{
	uint64_t bytes = 0;

	for (size_t i = 0; i < count; i++)
		bytes += bytes_of(object, saved->items[i], saved->items[i]->type);
	return bytes;
}

static uint64_t place_shape(struct object *object, const struct variable *variable)
{
	const struct histogram_shape *histogram = &variable->histogram;
	bool is_linear = histogram->kind == OP_HIST_LINEAR;
	const struct shape_record shape = {
		.low = is_linear ? histogram->low : 0,
		.high = is_linear ? histogram->high : 0,
		.step = is_linear ? histogram->step : 0,
		.bucket_count = bucket_count(variable),
		.has_variance = has_extractor(variable, OP_VARIANCE),
		.has_extremes = has_extractor(variable, OP_MIN) || has_extractor(variable, OP_MAX),
		.stat_bytes = bytes_of(object, variable, TYPE_STATS),
	};

	return memory_record(&object->memory, &shape, sizeof(shape), true);
}

/* It is a format, in which a percent sign is doubled. */
static const char *overflow_message(struct arena *arena, const struct variable *array,
				    uint64_t capacity)
{
	const char *name = array->name;
	const char *remedy = array->size ? arena_printf(arena,
							"declare 'global %s[%" PRIu64
							"]', or 'global %s%%%%[%" PRIu64 "]'",
							name, 2 * capacity, name, capacity)
					 : arena_printf(arena,
							"use -DMAXMAPENTRIES=%" PRIu64
							", or declare 'global %s[%" PRIu64
							"]', or 'global %s%%%%'",
							2 * capacity, name, 2 * capacity, name);

	return arena_printf(arena,
			    "Array overflow: '%s' is full at %" PRIu64
			    " elements (%s to drop the oldest elements)",
			    name, capacity, remedy);
}

static uint64_t place_array(struct object *object, const struct global *global)
{
	const struct variable *array = global->variable;
	struct memory *memory = &object->memory;
	uint64_t capacity = smaller(array->size ?: object->limits->map_entries, UINT32_MAX);
	uint64_t key_offsets[MAX_KEYS] = { 0 };
	const struct state_record empty = { .older = memory->end, .newer = memory->end };
	int64_t bits = object->limits->hash_bias + 1;
	struct map_record map = {
		.state = memory_record(memory, &empty, sizeof(empty), false),
		.capacity = capacity,
		.value_bytes = bytes_of(object, array, array->type),
		.key_count = array->key_count,
		.value_type = array->type,
		.shape = object->shapes[array->index],
		.wraps = array->wraps,
		.keeps_order = array->wraps || global->has_nested_sort,
	};

	map.entry_bytes = sizeof(struct entry_record) + map.value_bytes;
	for (unsigned i = 0; i < array->key_count; i++) {
		key_offsets[i] = map.entry_bytes;
		map.entry_bytes += bytes_of(object, array, array->key_types[i]);
		map.string_keys |= (unsigned)(array->key_types[i] == TYPE_STRING) << i;
	}
	for (uint64_t rest = capacity - 1; rest; rest >>= 1)
		bits++;
	map.hash_shift = 64 - (bits < 1 ? 1 : bits > 30 ? 30 : bits);
	map.key_offsets = memory_record(memory, key_offsets, sizeof(key_offsets), true);
	map.overflow = memory_string(memory, overflow_message(object->arena, array, capacity));
	map.buckets = memory_zeros(memory, sizeof(uint64_t) << (64 - map.hash_shift));
	if (map.key_count == 1 && map.string_keys)
		map.shortcuts = memory_zeros(memory, SHORTCUT_BYTES);
	map.entry_count = capacity + (global->is_per_cpu ? SPARE_ENTRIES : 0);
	map.entries = memory_zeros(memory, map.entry_count * map.entry_bytes);
	return memory_record(memory, &map, sizeof(map), true);
}

static uint64_t place_scalar(struct object *object, const struct variable *variable)
{
	const struct node *initial = variable->initial;
	uint64_t bytes = bytes_of(object, variable, variable->type), address = object->memory.end;

	if (initial && initial->kind == NODE_STRING) {
		const char *text = fitted_literal(object->analysis, initial);

		memory_variable(&object->memory, text, strlen(text));
	} else if (initial) {
		memory_record(&object->memory, &initial->number, sizeof(initial->number), false);
	}
	memory_zeros(&object->memory, address + bytes - object->memory.end);
	if (is_settable(variable))
		object_add_texts(object,
				 (struct tap_bpf_entry){
					 TAP_BPF_GLOBAL,
					 .numbers = { address, variable->type == TYPE_STRING } },
				 TEXTS(variable->name));
	return address;
}

void place_globals(struct object *object)
{
	const struct analysis *analysis = object->analysis;
	const variable_vec *globals = &object->program->globals;

	object->locks = ARENA_ARRAY(object->arena, uint64_t, analysis->locks.count);
	object->globals = ARENA_ARRAY(object->arena, uint64_t, globals->count);
	object->shapes = ARENA_ARRAY(object->arena, uint64_t, globals->count);
	name_define(object, "HAS_VARIANCES", false);
	name_define(object, "SORTS_STATISTICS", false);
	/* The small things go first, since an instruction can hold a low address. */
	for (size_t i = 0; i < analysis->locks.count; i++)
		object->locks[i] = memory_zeros(&object->memory, sizeof(uint64_t));
	VEC_EACH(each, globals) {
		if (has_extractor(*each, OP_VARIANCE))
			name_define(object, "HAS_VARIANCES", true);
		if ((*each)->type == TYPE_STATS && (*each)->key_count)
			name_define(object, "SORTS_STATISTICS", true);
		if ((*each)->type == TYPE_STATS)
			object->shapes[(*each)->index] = place_shape(object, *each);
		if (!(*each)->key_count)
			object->globals[(*each)->index] = place_scalar(object, *each);
	}
	VEC_EACH(each, globals)
		if ((*each)->key_count)
			object->globals[(*each)->index] =
				place_array(object, &analysis->globals[(*each)->index]);
}

/* Each item is a lock's address, plus one if it is not shared. A zero ends the list. */
uint64_t lock_list(struct object *object, const struct routine *handler)
{
	uint64_t *list = ARENA_ARRAY(object->arena, uint64_t, handler->locks.count + 1);

	if (!handler->locks.count)
		return 0;
	for (size_t i = 0; i < handler->locks.count; i++)
		list[i] = object->locks[handler->locks.items[i].lock->index] +
			  (handler->locks.items[i].mode >= LOCK_WRITE);
	return memory_record(&object->memory, list, (handler->locks.count + 1) * sizeof(*list),
			     true);
}

uint64_t place_regex(struct object *object, const struct regex *regex)
{
	const struct tap_regex *program = regex->program;
	const struct regex_record record = {
		.steps = memory_constant(&object->memory, program->steps,
					 program->step_count * sizeof(*program->steps)),
		.sets = memory_constant(&object->memory, program->sets, regex->set_bytes),
		.step_count = program->step_count,
		.wait_count = program->wait_count,
		.fork_count = program->fork_count,
		.group_count = program->group_count,
	};

	return memory_record(&object->memory, &record, sizeof(record), true);
}
