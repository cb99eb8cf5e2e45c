// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The names of the kernel's flags, enumerations and errors. A module takes their values from the
 * kernel's headers. Here they come from runtime/bpf/arch/NAME.constants, whose lines are
 *
 *	SET choices MASK NAME=VALUE...
 *	SET flags 0 NAME=VALUE...
 */
#include <errno.h>
#include <stdlib.h>

#include "backend/bpf/object.h"
#include "backend/bpf/records.h"
#include "common/file.h"
#include "common/text.h"
#include "tap/syscall/tables.h"

enum {
	MOST_SETS = TAP_TYPE_COUNT + 32,
	ERROR_NUMBERS = 540
};

struct tables {
	struct object *object;
	bool is_placed; /* else only the names are defined */
	struct constant_set_record sets[MOST_SETS];
	unsigned set_count;
	struct map numbers; /* of the sets that are no argument's type */
};

static const char *const type_names[] = {
#define TYPE(name, width, kind) #name,
#include "tap/syscall/types.def"
};

static struct constant_set_record *set_named(struct tables *tables, const char *name)
{
	uintptr_t number = (uintptr_t)map_get(&tables->numbers, name);

	for (unsigned i = 0; i < TAP_TYPE_COUNT; i++)
		if (text_equal(type_names[i], name))
			return &tables->sets[i];
	if (!number) {
		number = smaller(tables->set_count++, MOST_SETS - 1);
		map_put(tables->object->arena, &tables->numbers, name, (void *)number);
		name_define(tables->object, arena_printf(tables->object->arena, "TYPE_%s", name),
			    (int64_t)number);
	}
	return &tables->sets[number];
}

/* A list has a name's address and a value for each, and ends with zeros. */
static void read_line(struct tables *tables, const string_vec *words)
{
	struct object *object = tables->object;
	struct constant_set_record *set = set_named(tables, words->items[0]);
	bool is_choices = text_equal(words->items[1], "choices");
	uint64_t *list = ARENA_ARRAY(object->arena, uint64_t, 2 * words->count), *next = list;

	if (is_choices)
		set->choice_mask = strtoull(words->items[2], NULL, 0);
	for (size_t i = 3; i < words->count; i++, next += 2) {
		const char *word = words->items[i];
		const char *name = arena_strndup(object->arena, word, strcspn(word, "="));

		next[0] = tables->is_placed ? memory_string(&object->memory, name) : 0;
		next[1] = strtoull(word + strlen(name) + 1, NULL, 0);
		name_define(object, name, (int64_t)next[1]);
		if (!is_choices)
			set->choice_mask &= ~next[1];
	}
	if (!tables->is_placed)
		return;
	*(is_choices ? &set->choices : &set->flag_names) =
		memory_record(&object->memory, list, (next + 2 - list) * sizeof(*list), true);
	set->set_name = memory_string(&object->memory, words->items[0]);
}

/* Errors are looked up on every return, so they have a table by number. */
static void place_errors(struct object *object, const string_vec *words)
{
	uint64_t names[ERROR_NUMBERS] = { 0 };

	for (size_t i = 3; i < words->count; i++) {
		const char *word = words->items[i];
		size_t length = strcspn(word, "=");

		names[strtoull(word + length + 1, NULL, 0) % ERROR_NUMBERS] =
			memory_string(&object->memory, arena_strndup(object->arena, word, length));
	}
	name_define(object, "ERROR_NUMBERS", ERROR_NUMBERS);
	name_define(object, "ERROR_NAMES",
		    (int64_t)memory_record(&object->memory, names, sizeof(names), true));
}

void define_kernel_constants(struct object *object, bool with_tables)
{
	struct arena *arena = object->arena;
	struct tables tables = { object, with_tables, .set_count = TAP_TYPE_COUNT };
	const char *path = runtime_path(object, arena_printf(arena, "arch/%s.constants",
							     object->options->target->arch->name));
	const char *text = file_read(arena, path, NULL);
	string_vec lines = text_split(arena, text ?: "", "\n");

	if (!text)
		diag_error(object->diag, NULL, "cannot read %s: %s; install tap again", path,
			   strerror(errno));
	VEC_EACH(line, &lines) {
		string_vec words = text_split(arena, *line, " ");

		if (**line == '#' || words.count < 3)
			continue;
		if (text_equal(words.items[0], "ERROR"))
			place_errors(object, &words);
		else
			read_line(&tables, &words);
	}
	name_define(object, "SET_COUNT", tables.set_count);
	if (!with_tables)
		return;
	for (unsigned i = 0; i < TAP_TYPE_COUNT; i++)
		tables.sets[i].set_name = memory_string(&object->memory, type_names[i]);
	name_define(
		object, "CONSTANT_SETS",
		(int64_t)memory_record(&object->memory, tables.sets, sizeof(tables.sets), true));
}
