// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Going through a script's arrays: slices, and foreach with its sorting and limits. Sorting merges
 * lists that are threaded through the entries, and cuts every list at the loop's limit.
 */
// needs: data/map
#include "tap/map.h"

/*
 * A pass over an array costs one action for this many elements, so that a loop around it ends in
 * good time, but never so many that a handler could not afford a few passes.
 */
#define ELEMENTS_PER_ACTION 1024
#define MOST_ACTIONS_PER_PASS 100

/* runs[i] holds 2^i entries or none, and an array has fewer than 2^32. */
#define RUN_LENGTHS 32

_Static_assert(sizeof(struct tap_cursor) <= TAP_CURSOR_BYTES, "frames are sized by this");

static void charge_pass(struct tap_context *c, const struct tap_map *map)
{
	long actions = map->count / ELEMENTS_PER_ACTION;

	if (actions > MOST_ACTIONS_PER_PASS)
		actions = MOST_ACTIONS_PER_PASS;
	/* The handler's next charge is the one that fails, with a place in the script. */
	c->actions_left -= actions;
}

/* The steps that it may take to look at one entry. */
static long steps_per_entry(const struct tap_map *map)
{
	return 2 + map->entry_bytes / 64;
}

static bool in_slice(struct tap_map *map, struct tap_entry *entry, const union tap_value *keys,
		     unsigned given)
{
	for (unsigned i = 0; given >> i; i++) {
		if (!(given >> i & 1))
			continue;

		const void *key = tap_entry_key(map, entry, i);

		if (map->string_keys >> i & 1 ? !tap_string_equal(key, keys[i].string)
					      : *(const int64_t *)key != keys[i].number)
			return false;
	}
	return true;
}

/* NULL also if time runs out. */
static struct tap_entry *first_in_slice(struct tap_context *c, struct tap_map *map,
					struct tap_entry *entry, const union tap_value *keys,
					unsigned given)
{
	for (; entry != &map->list; entry = entry->newer) {
		if (given && !tap_count_work(c, steps_per_entry(map)))
			break;
		if (in_slice(map, entry, keys, given))
			return entry;
	}
	return NULL;
}

bool tap_map_has_slice(struct tap_context *c, struct tap_map *map, const union tap_value *keys,
		       unsigned given)
{
	charge_pass(c, map);
	return first_in_slice(c, map, map->list.newer, keys, given);
}

void tap_map_delete_slice(struct tap_context *c, struct tap_map *map, const union tap_value *keys,
			  unsigned given)
{
	charge_pass(c, map);
	for (struct tap_entry *entry = first_in_slice(c, map, map->list.newer, keys, given);
	     entry && tap_count_work(c, steps_per_entry(map));
	     entry = first_in_slice(c, map, entry->newer, keys, given))
		tap_map_delete_entry(map, entry);
}

static int compare_numbers(int64_t a, int64_t b)
{
	return (a > b) - (a < b);
}

static int compare(const struct tap_cursor *cursor, struct tap_entry *a, struct tap_entry *b)
{
	const struct tap_map *map = cursor->map;
	struct tap_order order = cursor->order;
	const void *x = a->value, *y = b->value;
	enum tap_value_kind kind = map->value_kind;

	if (order.column != TAP_SORT_BY_VALUE) {
		x = tap_entry_key(map, a, order.column);
		y = tap_entry_key(map, b, order.column);
		kind = map->string_keys >> order.column & 1 ? TAP_VALUE_STRING : TAP_VALUE_LONG;
	}
	if (kind == TAP_VALUE_LONG)
		return compare_numbers(*(const int64_t *)x, *(const int64_t *)y);
	if (kind == TAP_VALUE_STRING)
		return tap_string_compare(x, y);
	return compare_numbers(tap_stat_extract(x, map->shape, order.extractor),
			       tap_stat_extract(y, map->shape, order.extractor));
}

/* Ties go to `early`. If time runs out, the result is cut short. */
static struct tap_entry *merge(struct tap_context *c, const struct tap_cursor *cursor,
			       struct tap_entry *early, struct tap_entry *late)
{
	struct tap_entry *head, **tail = &head;
	long steps = steps_per_entry(cursor->map);

	for (uint32_t room = cursor->limit; room && (early || late) && tap_count_work(c, steps);
	     room--) {
		bool take_late =
			!early ||
			(late && compare(cursor, early, late) * cursor->order.direction > 0);
		struct tap_entry **source = take_late ? &late : &early;

		*tail = *source;
		tail = &(*source)->sorted;
		*source = *tail;
	}
	*tail = NULL;
	return head;
}

static struct tap_entry *sort(struct tap_context *c, struct tap_cursor *cursor)
{
	struct tap_map *map = cursor->map;
	struct tap_entry *runs[RUN_LENGTHS], *run;
	uint32_t seen = 0; /* its bits tell which runs exist */

	charge_pass(c, map);
	cursor->sort = ++map->sorts;
	for (struct tap_entry *entry = map->list.newer; entry != &map->list; entry = entry->newer) {
		unsigned i;

		if (!tap_count_work(c, steps_per_entry(map)))
			return NULL;
		if (!in_slice(map, entry, cursor->keys, cursor->given))
			continue;
		entry->sorted = NULL;
		for (run = entry, i = 0; seen >> i & 1; i++)
			run = merge(c, cursor, runs[i], run);
		runs[i] = run;
		seen++;
	}
	run = NULL;
	for (unsigned i = 0; seen; i++, seen >>= 1)
		if (seen & 1)
			run = merge(c, cursor, runs[i], run);
	return c->error ? NULL : run;
}

/*
 * Moves the sorted entries to the front of the array's own order, as SystemTap does. Scripts can
 * tell: it decides the ties of the next sort.
 */
static void adopt_order(struct tap_map *map, struct tap_entry *entry)
{
	for (struct tap_entry *previous = &map->list; entry;
	     previous = entry, entry = entry->sorted) {
		tap_entry_unlist(entry);
		tap_entry_list_before(entry, previous->newer);
	}
}

void tap_cursor_start(struct tap_context *c, struct tap_cursor *cursor, struct tap_map *map,
		      unsigned given, struct tap_order order, int64_t limit)
{
	cursor->map = map;
	cursor->entry = NULL;
	cursor->given = given;
	cursor->order = order;
	cursor->limit = limit < 0 ? 0 : limit < map->count ? limit : map->count;
	cursor->remaining = cursor->limit;
	if (given && !order.direction)
		charge_pass(c, map);
}

static struct tap_entry *next_sorted(struct tap_context *c, struct tap_cursor *cursor)
{
	struct tap_map *map = cursor->map;

	if (!cursor->entry) {
		struct tap_entry *first = sort(c, cursor);

		if (!map->keeps_order)
			adopt_order(map, first);
		return first;
	}
	/*
	 * A nested loop has sorted the array its own way. Sorting is stable, so ours can be had
	 * again.
	 */
	if (cursor->sort != map->sorts && !sort(c, cursor))
		return NULL;
	return cursor->entry->sorted;
}

bool tap_cursor_next(struct tap_context *c, struct tap_cursor *cursor)
{
	struct tap_map *map = cursor->map;
	struct tap_entry *entry = cursor->entry;

	if (!cursor->remaining)
		return false;
	cursor->remaining--;
	if (cursor->order.direction)
		cursor->entry = next_sorted(c, cursor);
	else
		cursor->entry = first_in_slice(c, map, entry ? entry->newer : map->list.newer,
					       cursor->keys, cursor->given);
	return cursor->entry;
}
