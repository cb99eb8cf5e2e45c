// SPDX-License-Identifier: GPL-2.0-or-later
/* Which files make up the library, and which names each of them may define. */
#pragma once

#include "library/library.h"

/* The .stp and .stpm files under `directories`, those for this kernel and architecture first. */
string_vec library_search(struct arena *arena, const struct target *target,
			  const string_vec *directories);

/* Sorted lines of "KIND NAME FILE", searched as they lie in the cache. */
struct library_index {
	const char *text;
	size_t length;
};

typedef VEC(size_t) file_number_vec;

struct library_index index_open(struct arena *arena, const struct cache *cache,
				const string_vec *paths);

/* Positions in `paths`, rising. They may include files that turn out not to define the name. */
file_number_vec index_find(struct arena *arena, const struct library_index *index,
			   enum library_kind kind, const char *name);

string_vec index_names(struct arena *arena, const struct library_index *index,
		       enum library_kind kind);

/* The name that a file is listed under when only parsing it can tell what it defines. */
#define INDEX_ANY_NAME "*"
