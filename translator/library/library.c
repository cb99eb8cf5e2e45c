// SPDX-License-Identifier: GPL-2.0-or-later
/* Answers questions about names from the index, and parses a tapset the first time it is needed. */
#include "library/library.h"

#include "common/text.h"
#include "library/arguments.h"
#include "library/index.h"

struct tapset {
	bool was_read;
	struct source *source;
	struct script *script; /* NULL for a macro library, or after errors */
	struct map macros;
};

struct library {
	const struct parse_options *options;
	struct arena *arena;
	string_vec paths;
	struct tapset *tapsets;
	struct library_index index;
	struct script *arguments; /* once it is needed */
	VEC(size_t) reading; /* macro libraries, each of which waits for the next */
	bool is_waiting; /* the last attempt has met one that is unread */
};

static struct source *read_source(struct library *library, size_t number)
{
	const char *path = library->paths.items[number];

	diag_verbose(library->options->diag, 2, "Reading the tapset %s", path);

	struct source *source = source_read(library->options->diag, path);

	if (source)
		source->is_library = true;
	return source;
}

/*
 * A macro library may use another's macros between its definitions, and so on without limit. So the
 * other is not read from within: the attempt is dropped, and made again once the other is read.
 */
static void read_macro_libraries(struct library *library)
{
	while (library->reading.count) {
		struct tapset *tapset =
			&library->tapsets[library->reading.items[library->reading.count - 1]];
		struct diag held = { .arena = library->arena };
		struct parse_options attempt = *library->options;

		attempt.diag = &held;
		library->is_waiting = false;
		tapset->macros = (struct map){ 0 };
		bool is_sound =
			tapset->source && parse_macros(&attempt, tapset->source, &tapset->macros);

		if (library->is_waiting)
			continue;
		library->reading.count--;
		diag_replay(library->options->diag, &held, NULL);
		if (!is_sound)
			tapset->macros = (struct map){ 0 };
	}
}

static const struct tapset *load(struct library *library, size_t number)
{
	static const struct tapset nothing;

	if (number >= library->paths.count)
		return &nothing;

	struct tapset *tapset = &library->tapsets[number];
	const char *path = library->paths.items[number];

	if (tapset->was_read || library->is_waiting)
		return tapset;
	tapset->was_read = true;
	tapset->source = read_source(library, number);
	if (text_ends_with(path, ".stpm")) {
		library->is_waiting = library->reading.count > 0;
		VEC_PUSH(library->arena, &library->reading, number);
		if (!library->is_waiting)
			read_macro_libraries(library);
	} else if (tapset->source) {
		tapset->script = parse_script(library->options, tapset->source);
	}
	return tapset;
}

static const struct macro *find_macro(void *data, const char *name)
{
	struct library *library = data;
	file_number_vec files = index_find(library->arena, &library->index, LIBRARY_MACRO, name);

	VEC_EACH(number, &files) {
		const struct macro *macro = map_get(&load(library, *number)->macros, name);

		if (macro)
			return macro;
	}
	return NULL;
}

struct library *library_open(struct parse_options *options, const string_vec *directories)
{
	struct arena *arena = options->diag->arena;
	struct library *library = ARENA_NEW(arena, struct library);

	library->options = options;
	library->arena = arena;
	library->paths = library_search(arena, options->target, directories);
	library->tapsets = ARENA_ARRAY(arena, struct tapset, library->paths.count);
	library->index = index_open(arena, options->target->cache, &library->paths);
	options->find_macro = find_macro;
	options->library = library;
	return library;
}

static string_vec public_names(struct arena *arena, const struct script *script,
			       enum library_kind kind)
{
	string_vec names = { 0 };

	if (script && kind == LIBRARY_FUNCTION) {
		VEC_EACH(function, &script->functions)
			if (!(*function)->is_private)
				VEC_PUSH(arena, &names, (*function)->name);
	} else if (script && kind == LIBRARY_GLOBAL) {
		VEC_EACH(global, &script->globals)
			if (!(*global)->is_private)
				VEC_PUSH(arena, &names, (*global)->name);
	} else if (script && kind == LIBRARY_ALIAS) {
		VEC_EACH(alias, &script->aliases)
			VEC_EACH(name, &(*alias)->names)
				VEC_PUSH(arena, &names, (*name)->components.items[0].name);
	}
	return names;
}

script_vec library_find(struct library *library, enum library_kind kind, const char *name)
{
	struct arena *arena = library->arena;
	file_number_vec listed = index_find(arena, &library->index, kind, name);
	file_number_vec unsure = index_find(arena, &library->index, kind, INDEX_ANY_NAME);
	script_vec scripts = { 0 };

	VEC_EACH(number, &listed)
		if (load(library, *number)->script)
			VEC_PUSH(arena, &scripts, load(library, *number)->script);
	VEC_EACH(number, &unsure) {
		struct script *script = load(library, *number)->script;
		string_vec names = public_names(arena, script, kind);
		bool is_wanted = string_vec_contains(&names, name);

		VEC_EACH(found, &scripts)
			is_wanted &= *found != script;
		if (is_wanted)
			VEC_PUSH(arena, &scripts, script);
	}
	if (arguments_declare(arena, kind, name)) {
		library->arguments = library->arguments ?: arguments_parse(library->options);
		if (library->arguments)
			VEC_PUSH(arena, &scripts, library->arguments);
	}
	return scripts;
}

string_vec library_names(struct library *library, enum library_kind kind)
{
	struct arena *arena = library->arena;
	file_number_vec unsure = index_find(arena, &library->index, kind, INDEX_ANY_NAME);
	string_vec all = index_names(arena, &library->index, kind), distinct = { 0 };
	string_vec numbered = arguments_names(arena, kind);

	VEC_EACH(name, &numbered)
		VEC_PUSH(arena, &all, *name);
	VEC_EACH(number, &unsure) {
		string_vec names = public_names(arena, load(library, *number)->script, kind);

		VEC_EACH(name, &names)
			VEC_PUSH(arena, &all, *name);
	}
	string_vec_sort(&all);
	for (size_t i = 0; i < all.count; i++)
		if (!text_equal(all.items[i], INDEX_ANY_NAME) &&
		    (i == 0 || !text_equal(all.items[i], all.items[i - 1])))
			VEC_PUSH(arena, &distinct, all.items[i]);
	return distinct;
}

script_vec library_scripts(struct library *library, enum library_kind kind)
{
	string_vec names = library_names(library, kind);
	script_vec all = { 0 };
	struct map seen = { 0 };

	VEC_EACH(name, &names) {
		script_vec scripts = library_find(library, kind, *name);

		VEC_EACH(script, &scripts)
			if (map_add(library->arena, &seen, (*script)->source->name))
				VEC_PUSH(library->arena, &all, *script);
	}
	return all;
}

const struct macro *library_macro(struct library *library, const char *name)
{
	return find_macro(library, name);
}
