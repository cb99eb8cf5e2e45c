// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Finding, creating and deleting the elements of a script's arrays. Each operation is written once,
 * over a key layout, and compiled three times: for one long, for one string, and for any keys.
 */
// needs: data/string data/stat
#include "tap/map.h"
#include "map_keys.h"

_Static_assert(sizeof(struct tap_entry) == TAP_ENTRY_HEADER_BYTES(sizeof(void *)),
	       "the translator computes offsets from this size");

INLINED struct tap_entry **bucket_for(struct tap_map *map, struct key_layout layout,
				      const union tap_value *keys)
{
	return &map->buckets[hash_of(layout, keys) >> map->hash_shift];
}

/* Goes by the entry's own copy of its keys, which is cut if a key was too long. */
static struct tap_entry **bucket_of(struct tap_map *map, struct tap_entry *entry)
{
	union tap_value keys[TAP_MAX_KEYS];

	for (unsigned i = 0; i < map->key_count; i++) {
		if (map->string_keys >> i & 1)
			keys[i].string = tap_entry_key(map, entry, i);
		else
			keys[i].number = *(int64_t *)tap_entry_key(map, entry, i);
	}
	return bucket_for(map, ANY_KEYS(map), keys);
}

/* Safe beside an adder that creates an entry, which publishes it only once it is complete. */
INLINED struct tap_entry *search(struct tap_map *map, struct tap_entry **bucket,
				 struct key_layout layout, const union tap_value *keys)
{
	struct tap_entry *entry = *(struct tap_entry *volatile *)bucket;

	while (entry && !has_keys(map, entry, layout, keys))
		entry = entry->chain;
	return entry;
}

INLINED void *find(struct tap_map *map, struct key_layout layout, const union tap_value *keys)
{
	struct tap_entry *entry = search(map, bucket_for(map, layout, keys), layout, keys);

	return entry ? entry->value : NULL;
}

/* Leaves the entry's own `newer` alone, so that a loop can step off a deleted entry. */
INLINED void release(struct tap_map *map, struct tap_entry **link)
{
	struct tap_entry *entry = *link;

	*link = entry->chain;
	tap_entry_unlist(entry);
	entry->chain = map->free;
	map->free = entry;
	map->count--;
}

void tap_map_delete_entry(struct tap_map *map, struct tap_entry *entry)
{
	struct tap_entry **link = bucket_of(map, entry);

	while (*link != entry)
		link = &(*link)->chain;
	release(map, link);
}

static __attribute__((cold, __noinline__)) bool make_room(struct tap_context *c,
							  struct tap_map *map)
{
	unsigned long long larger = 2ull * map->capacity;

	if (map->wraps) {
		tap_map_delete_entry(map, map->list.newer);
		return true;
	}
	if (map->has_own_size)
		tap_fail(
			c,
			"Array overflow: '%s' is full at %u elements (declare 'global %s[%lld]', or 'global %s%%[%u]' to drop the oldest elements)",
			map->name, map->capacity, map->name, larger, map->name, map->capacity);
	else
		tap_fail(
			c,
			"Array overflow: '%s' is full at %u elements (use -DMAXMAPENTRIES=%lld, or declare 'global %s[%lld]', or 'global %s%%' to drop the oldest elements)",
			map->name, map->capacity, larger, map->name, larger, map->name);
	return false;
}

static void store_string_key(struct tap_context *c, char *stored, const char *key)
{
	unsigned length = tap_string_length(tap_string_copy(c, stored, key));

	while (++length % WORD_BYTES)
		stored[length] = 0;
}

/* There must be room. */
INLINED void *create(struct tap_context *c, struct tap_map *map, struct tap_entry **bucket,
		     struct key_layout layout, const union tap_value *keys, bool is_stat)
{
	struct tap_entry *entry = map->free;

	if (entry)
		map->free = entry->chain;
	else
		entry = (void *)(map->entries + (unsigned long)map->used++ * map->entry_bytes);
	for (unsigned i = 0; i < layout.count; i++) {
		if (layout.strings >> i & 1)
			store_string_key(c, tap_entry_key(map, entry, i), keys[i].string);
		else
			*(int64_t *)tap_entry_key(map, entry, i) = keys[i].number;
	}
	entry->value[0] = 0;
	if (is_stat)
		tap_stat_clear((struct tap_stat *)entry->value, map->shape);
	if (layout.strings)
		bucket = bucket_of(map, entry);
	tap_entry_list_before(entry, &map->list);
	map->count++;
	entry->chain = *bucket;
	TAP_PUBLISH(*bucket, entry);
	return entry->value;
}

static void *create_in_general(struct tap_context *c, struct tap_map *map,
			       const union tap_value *keys)
{
	if (map->count == map->capacity && !make_room(c, map))
		return NULL;
	return create(c, map, bucket_for(map, ANY_KEYS(map), keys), ANY_KEYS(map), keys,
		      map->value_kind == TAP_VALUE_STAT);
}

/* NULL if the element is missing, and creating it would take any call. */
INLINED void *quick_slot(struct tap_context *c, struct tap_map *map, struct key_layout layout,
			 const union tap_value *keys)
{
	struct tap_entry **bucket = bucket_for(map, layout, keys);
	struct tap_entry *entry = search(map, bucket, layout, keys);

	if (entry)
		return entry->value;
	if (layout.strings || map->count == map->capacity || map->value_kind == TAP_VALUE_STAT)
		return NULL;
	return create(c, map, bucket, (struct key_layout){ layout.count, 0 }, keys, false);
}

INLINED void delete_keys(struct tap_map *map, struct key_layout layout, const union tap_value *keys)
{
	for (struct tap_entry **link = bucket_for(map, layout, keys); *link;
	     link = &(*link)->chain) {
		if (has_keys(map, *link, layout, keys)) {
			release(map, link);
			return;
		}
	}
}

void tap_map_init(struct tap_map *map, void *memory)
{
	map->buckets = memory;
	map->constants = tap_constants;
	map->partial_bytes = TAP_PARTIAL_BYTES(map->value_bytes);
	map->hash_shift = WORD_BITS - map->hash_bits;
	map->list.older = map->list.newer = &map->list;
	map->entries = (char *)&map->buckets[1ul << map->hash_bits];
}

/* Takes time in proportion to the elements, not to the capacity. */
void tap_map_clear(struct tap_map *map)
{
	unsigned long buckets = 1ul << map->hash_bits;

	if (map->count > buckets / 32)
		__builtin_memset(map->buckets, 0, buckets * sizeof(*map->buckets));
	else
		for (struct tap_entry *entry = map->list.newer; entry != &map->list;
		     entry = entry->newer)
			*bucket_of(map, entry) = NULL;
	map->list.older = map->list.newer = &map->list;
	map->free = NULL;
	map->count = map->used = 0;
}

/*
 * `parameter` declares `key`. The slow paths are kept apart so that the quick ones need no stack.
 */
#define DEFINE_OPERATIONS(suffix, layout, parameter, keys)                                     \
	void *tap_map_find##suffix(struct tap_map *map, parameter)                             \
	{                                                                                      \
		return find(map, layout, keys);                                                \
	}                                                                                      \
	static __attribute__((__noinline__)) void *create_slowly##suffix(                      \
		struct tap_context *c, struct tap_map *map, parameter)                         \
	{                                                                                      \
		return create_in_general(c, map, keys);                                        \
	}                                                                                      \
	void *tap_map_slot##suffix(struct tap_context *c, struct tap_map *map, parameter)      \
	{                                                                                      \
		return quick_slot(c, map, layout, keys) ?: create_slowly##suffix(c, map, key); \
	}                                                                                      \
	void tap_map_delete##suffix(struct tap_map *map, parameter)                            \
	{                                                                                      \
		delete_keys(map, layout, keys);                                                \
	}

DEFINE_OPERATIONS(, ANY_KEYS(map), const union tap_value *key, key)
DEFINE_OPERATIONS(_long, ONE_LONG, int64_t key, &(union tap_value){ .number = key })
DEFINE_OPERATIONS(_string, ONE_STRING, const char *key, &(union tap_value){ .string = key })
