// SPDX-License-Identifier: GPL-2.0-or-later
/* Open addressing over an insertion-ordered vector. */
#include "common/map.h"

uint32_t map_hash(const char *text)
{
	uint32_t hash = 2166136261U;

	for (; *text; text++)
		hash = (hash ^ (unsigned char)*text) * 16777619U;
	return hash ^ (hash >> 15);
}

static uint32_t *find_slot(const struct map *map, const char *key, uint32_t hash)
{
	for (size_t index = hash;; index++) {
		uint32_t *slot = &map->slots[index & (map->slot_count - 1)];

		if (!*slot)
			return slot;
		const struct map_entry *entry = &map->entries.items[*slot - 1];

		if (entry->hash == hash && strcmp(entry->key, key) == 0)
			return slot;
	}
}

static void grow(struct arena *arena, struct map *map)
{
	map->slot_count = map->slot_count ? map->slot_count * 4 : 16;
	map->slots = ARENA_ARRAY(arena, uint32_t, map->slot_count);
	for (size_t i = 0; i < map->entries.count; i++)
		*find_slot(map, map->entries.items[i].key, map->entries.items[i].hash) = i + 1;
}

void *map_get(const struct map *map, const char *key)
{
	uint32_t slot = map->slots ? *find_slot(map, key, map_hash(key)) : 0;

	return slot ? map->entries.items[slot - 1].value : NULL;
}

void map_put(struct arena *arena, struct map *map, const char *key, const void *value)
{
	if (map->entries.count >= map->slot_count / 2)
		grow(arena, map);
	uint32_t hash = map_hash(key);
	uint32_t *slot = find_slot(map, key, hash);

	if (!*slot) {
		VEC_PUSH(arena, &map->entries, (struct map_entry){ .key = key, .hash = hash });
		*slot = map->entries.count;
	}
	map->entries.items[*slot - 1].value = (void *)value;
}

bool map_add(struct arena *arena, struct map *map, const char *key)
{
	if (map_get(map, key))
		return false;
	map_put(arena, map, key, key);
	return true;
}
