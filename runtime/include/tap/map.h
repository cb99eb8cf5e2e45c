// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A script's arrays: hash tables of a fixed capacity, whose memory is set aside before any handler
 * runs. Entries are also listed in the order of their creation. The units are data/map,
 * data/partials for per-CPU totals, and data/iterate for foreach and slices.
 *
 * Functions that take `keys` have variants for an array with a single key. Those that look an
 * element up return its value: an int64_t, a string's buffer or a struct tap_stat.
 */
#pragma once

#include "tap/lock.h"
#include "tap/stat.h"
#include "tap/string.h"

struct tap_entry {
	struct tap_entry *chain; /* in a hash bucket, or among the free entries */
	struct tap_entry *older, *newer;
	struct tap_entry *sorted; /* its successor in the most recent sort */
	int64_t value[];
};

enum tap_value_kind {
	TAP_VALUE_LONG,
	TAP_VALUE_STRING,
	TAP_VALUE_STAT
};

struct tap_map {
	/* Set by the translator. */
	const char *name;
	const struct tap_stat_shape *shape;
	uint32_t capacity;
	uint32_t entry_bytes, value_bytes;
	uint32_t key_offsets[TAP_MAX_KEYS]; /* from the start of an entry */
	uint32_t partials_offset; /* of this array's per-CPU totals, if it has them */
	uint16_t string_keys; /* a bit for each key */
	uint8_t key_count;
	uint8_t value_kind;
	uint8_t hash_bits;
	bool has_own_size; /* else its capacity is MAXMAPENTRIES */
	bool wraps;
	bool keeps_order; /* else a sort becomes the order of later, unsorted loops */

	struct tap_extent constants; /* tap_constants, where it is quicker to reach */
	uint32_t partial_bytes;
	struct tap_entry **buckets;
	uint32_t hash_shift;
	bool has_partials; /* some CPU has totals that tap_map_collect() must gather */
	struct tap_lock adders; /* orders the changes that concurrent adders make */
	struct tap_entry list; /* no element: it lies between the newest and the oldest */
	struct tap_entry *free;
	char *entries;
	uint32_t count;
	uint32_t used; /* entries ever handed out since the array was last emptied */
	uint32_t sorts;
	uint32_t misses; /* additions that found another element in their per-CPU total */
};

/* `memory` is zeroed, and holds the buckets and then the entries. */
void tap_map_init(struct tap_map *map, void *memory);

/* NULL if there is no such element. */
void *tap_map_find(struct tap_map *map, const union tap_value *keys);
void *tap_map_find_long(struct tap_map *map, int64_t key);
void *tap_map_find_string(struct tap_map *map, const char *key);

/* Creates a missing element as 0 or "". NULL, after tap_fail(), if the array is full. */
void *tap_map_slot(struct tap_context *c, struct tap_map *map, const union tap_value *keys);
void *tap_map_slot_long(struct tap_context *c, struct tap_map *map, int64_t key);
void *tap_map_slot_string(struct tap_context *c, struct tap_map *map, const char *key);

/*
 * `+=` or `<<<` into per-CPU totals. Several CPUs may do this at once, though nothing else. False
 * after tap_fail().
 */
bool tap_map_add(struct tap_context *c, struct tap_map *map, const union tap_value *keys,
		 int64_t value);
bool tap_map_add_long(struct tap_context *c, struct tap_map *map, int64_t key, int64_t value);
bool tap_map_add_string(struct tap_context *c, struct tap_map *map, const char *key, int64_t value);
/* Must precede any other use of the array when `has_partials` is set. */
void tap_map_collect(struct tap_map *map);

void tap_map_delete(struct tap_map *map, const union tap_value *keys);
void tap_map_delete_long(struct tap_map *map, int64_t key);
void tap_map_delete_string(struct tap_map *map, const char *key);
void tap_map_delete_entry(struct tap_map *map, struct tap_entry *entry);
void tap_map_clear(struct tap_map *map);

static inline void tap_entry_unlist(struct tap_entry *entry)
{
	struct tap_entry *older = entry->older, *newer = entry->newer;

	older->newer = newer;
	newer->older = older;
}

static inline void tap_entry_list_before(struct tap_entry *entry, struct tap_entry *newer)
{
	struct tap_entry *older = newer->older;

	entry->older = older;
	entry->newer = newer;
	older->newer = newer->older = entry;
}

static inline void *tap_entry_key(const struct tap_map *map, struct tap_entry *entry, unsigned key)
{
	return (char *)entry + map->key_offsets[key];
}

static inline int64_t tap_long_or_zero(const void *value)
{
	return value ? *(const int64_t *)value : 0;
}

static inline const char *tap_string_or_empty(const void *value)
{
	return value ? value : "";
}

static inline const struct tap_stat *tap_stat_or_empty(const void *value)
{
	return value ? value : tap_empty_stat;
}

/*
 * A slice selects the entries that have `keys[i]` for each bit i of `given`. Going through a large
 * array is charged to the handler's actions.
 */
bool tap_map_has_slice(struct tap_context *c, struct tap_map *map, const union tap_value *keys,
		       unsigned given);
void tap_map_delete_slice(struct tap_context *c, struct tap_map *map, const union tap_value *keys,
			  unsigned given);

#define TAP_SORT_BY_VALUE TAP_MAX_KEYS

struct tap_order {
	int8_t direction; /* 1 ascending, -1 descending, 0 unsorted */
	uint8_t column; /* a key's number, or TAP_SORT_BY_VALUE */
	uint8_t extractor; /* for statistics */
};

/* The state of one foreach loop. */
struct tap_cursor {
	union tap_value keys[TAP_MAX_KEYS]; /* the slice, filled in before tap_cursor_start() */
	struct tap_map *map;
	struct tap_entry *entry;
	uint32_t limit, remaining;
	uint32_t sort; /* which of the array's sorts `entry->sorted` must come from */
	uint16_t given;
	struct tap_order order;
};

/* Sorting is stable and takes O(n log n) time and no memory. */
void tap_cursor_start(struct tap_context *c, struct tap_cursor *cursor, struct tap_map *map,
		      unsigned given, struct tap_order order, int64_t limit);
/* Moves `entry` to the first or next element; false when there is none. */
bool tap_cursor_next(struct tap_context *c, struct tap_cursor *cursor);
