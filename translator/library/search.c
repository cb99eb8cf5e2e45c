// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Finds the library's files. A subdirectory counts only if it is named for the target, or is a
 * subject of tap's own library.
 */
#include <stdlib.h>

#include "common/file.h"
#include "common/text.h"
#include "library/index.h"

static const char *const subjects[] = { "code", "core", "data",	  "devices", "fs",     "memory",
					"net",	"nfs",	"output", "process", "syscall" };

struct search {
	struct arena *arena;
	const struct target *target;
	const char *own; /* tap's own library, without links */
	string_vec paths;
	struct map directories;
};

/* Most specific first: "6.1.0-18-armmp", "6.1.0", "6.1", "arm", and the runtime's name. */
static string_vec subdirectory_names(const struct search *search)
{
	const struct target *target = search->target;
	const char *last_dot = strrchr(target->version, '.');
	string_vec names = { 0 };

	VEC_PUSH(search->arena, &names, target->release);
	VEC_PUSH(search->arena, &names, target->version);
	if (last_dot)
		VEC_PUSH(search->arena, &names,
			 arena_strndup(search->arena, target->version, last_dot - target->version));
	VEC_PUSH(search->arena, &names, target->arch->script_name);
	VEC_PUSH(search->arena, &names, "linux");
	return names;
}

static void add_tapsets(struct search *search, const char *directory, const string_vec *entries)
{
	VEC_EACH(name, entries)
		if (**name != '.' &&
		    (text_ends_with(*name, ".stp") || text_ends_with(*name, ".stpm")))
			VEC_PUSH(search->arena, &search->paths,
				 path_join(search->arena, directory, *name));
}

static int by_file_name(const void *left, const void *right)
{
	return strcmp(path_base(*(const char *const *)left),
		      path_base(*(const char *const *)right));
}

/* Subjects are for people: their files count as if they lay beside those from `first` on. */
static void add_subjects(struct search *search, const char *directory, size_t first)
{
	for (size_t i = 0; i < ARRAY_LENGTH(subjects); i++) {
		const char *subject = path_join(search->arena, directory, subjects[i]);
		string_vec entries = directory_list(search->arena, subject);

		add_tapsets(search, subject, &entries);
	}
	if (first < search->paths.count)
		qsort(search->paths.items + first, search->paths.count - first,
		      sizeof(*search->paths.items), by_file_name);
}

static void search_directory(struct search *search, const char *directory)
{
	const char *resolved = path_resolve(search->arena, directory);

	if (!resolved || !map_add(search->arena, &search->directories, resolved))
		return;

	string_vec entries = directory_list(search->arena, directory);
	string_vec subdirectories = subdirectory_names(search);

	VEC_EACH(name, &subdirectories)
		if (string_vec_contains(&entries, *name))
			search_directory(search, path_join(search->arena, directory, *name));
	size_t first = search->paths.count;

	add_tapsets(search, directory, &entries);
	if (search->own && text_equal(resolved, search->own))
		add_subjects(search, directory, first);
}

string_vec library_search(struct arena *arena, const struct target *target,
			  const string_vec *directories)
{
	struct search search = { .arena = arena, .target = target };

	if (target->installation)
		search.own = path_resolve(arena,
					  path_join(arena, target->installation->data, "tapsets"));
	VEC_EACH(directory, directories)
		search_directory(&search, *directory);
	return search.paths;
}
