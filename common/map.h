// SPDX-License-Identifier: GPL-2.0-or-later
/* A hash map from strings to pointers. A zeroed map is empty. Keys are not copied. */
#pragma once

#include "common/vec.h"

struct map_entry {
	const char *key;
	void *value;
	uint32_t hash;
};

struct map {
	VEC(struct map_entry) entries; /* in order of insertion, so that output is repeatable */
	uint32_t *slots; /* 0, or one more than an index into `entries` */
	size_t slot_count;
};

/* NULL when absent. */
void *map_get(const struct map *map, const char *key);
void map_put(struct arena *arena, struct map *map, const char *key, const void *value);

/* Uses the map as a set. True if the key is new. */
bool map_add(struct arena *arena, struct map *map, const char *key);

/* It is the same in every run, and the cache's pages are filed by it. */
uint32_t map_hash(const char *text);

#define MAP_EACH(entry, map) VEC_EACH(entry, &(map)->entries)
