// SPDX-License-Identifier: GPL-2.0-or-later
/* Finds the library's files. A subdirectory counts only if it is named for the target. */
#include "common/file.h"
#include "common/text.h"
#include "library/index.h"

struct search {
	struct arena *arena;
	const struct target *target;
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
	VEC_EACH(name, &entries)
		if (**name != '.' &&
		    (text_ends_with(*name, ".stp") || text_ends_with(*name, ".stpm")))
			VEC_PUSH(search->arena, &search->paths,
				 path_join(search->arena, directory, *name));
}

string_vec library_search(struct arena *arena, const struct target *target,
			  const string_vec *directories)
{
	struct search search = { .arena = arena, .target = target };

	VEC_EACH(directory, directories)
		search_directory(&search, *directory);
	return search.paths;
}
