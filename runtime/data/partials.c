// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Adding to an array from several CPUs at once. Each keeps running totals for a few elements, in a
 * small table in which a hash of the keys selects the only place to look.
 */
// needs: data/map data/lock
#include "map_keys.h"

#define MISSES_PER_TAKEOVER 8
#define NOT_INLINED static __attribute__((__noinline__))

/* A string of a few words, with zeros after its end. Not an array, to stay in registers. */
struct short_key {
	unsigned long first, second;
#if __SIZEOF_LONG__ == 4
	unsigned long third, fourth;
#endif
};

#if __SIZEOF_LONG__ == 4
#define EACH_WORD(action, joint) \
	action(first, 0) joint action(second, 1) joint action(third, 2) joint action(fourth, 3)
#else
#define EACH_WORD(action, joint) action(first, 0) joint action(second, 1)
#endif

/*
 * One CPU's running total for one entry. If the only key is a string, the total is known by the
 * address of a constant, or else by a copy of a short one.
 */
struct partial {
	struct tap_entry *entry;
	const char *constant;
	struct short_key key;
	int64_t value[];
};

_Static_assert(sizeof(struct partial) <= TAP_PARTIAL_BYTES(0), "the translator sizes them");

/* What a total is known by, other than its entry's own keys. */
struct label {
	unsigned long hash;
	const char *constant;
	const struct short_key *key;
};

INLINED void add_value(struct tap_map *map, void *total, int64_t value)
{
	if (map->value_kind == TAP_VALUE_STAT)
		tap_stat_add(total, map->shape, value);
	else
		*(int64_t *)total += value;
}

INLINED struct partial *partial_at(struct tap_context *c, struct tap_map *map, unsigned index)
{
	struct partial *partial = tap_per_cpu(c, map->partials_offset + index * map->partial_bytes);

	/* The kernel's compiler flags would keep a later test of it. */
	if (!partial)
		__builtin_unreachable();
	return partial;
}

INLINED struct partial *partial_for(struct tap_context *c, struct tap_map *map, unsigned long hash)
{
	return partial_at(c, map, hash >> (WORD_BITS - TAP_PARTIAL_BITS));
}

static void drain(struct tap_map *map, struct partial *partial)
{
	if (map->value_kind == TAP_VALUE_STAT) {
		tap_stat_drain((struct tap_stat *)partial->entry->value,
			       (struct tap_stat *)partial->value, map->shape);
	} else {
		partial->entry->value[0] += partial->value[0];
		partial->value[0] = 0;
	}
	partial->entry = NULL;
	partial->constant = NULL;
}

static void take_over(struct tap_map *map, struct partial *partial, void *total, struct label label)
{
	partial->entry = (struct tap_entry *)total - 1;
	partial->constant = label.constant;
	/* With no NUL in it, this is the copy of no string. */
	__builtin_memset(&partial->key, 0xff, sizeof(partial->key));
	if (label.key)
		partial->key = *label.key;
	map->has_partials = true;
}

/*
 * This CPU has no total for the element, so it is added to in place. Now and then it takes over the
 * total that its hash selects, and so the busiest elements come to have one.
 */
static bool add_in_turn(struct tap_context *c, struct tap_map *map, const union tap_value *keys,
			int64_t value, struct label label)
{
	struct partial *partial = partial_for(c, map, label.hash);
	void *total = tap_map_find(map, keys);

	if (!tap_lock(c, &map->adders, TAP_LOCK_WRITE)) {
		tap_fail(c, "another CPU kept '%s' locked for too long (raise -DMAXTRYLOCK)",
			 map->name);
		return false;
	}
	if (!total)
		total = tap_map_slot(c, map, keys);
	if (total)
		add_value(map, total, value);
	if (total && partial->entry && ++map->misses % MISSES_PER_TAKEOVER == 0)
		drain(map, partial);
	if (total && !partial->entry)
		take_over(map, partial, total, label);
	tap_unlock(c, &map->adders, TAP_LOCK_WRITE);
	return total;
}

INLINED bool add_by_keys(struct tap_context *c, struct tap_map *map, struct key_layout layout,
			 const union tap_value *keys, int64_t value)
{
	struct partial *partial = partial_for(c, map, hash_of(layout, keys));

	if (TAP_UNLIKELY(!partial->entry || !has_keys(map, partial->entry, layout, keys)))
		return false;
	add_value(map, partial->value, value);
	return true;
}

bool tap_map_add(struct tap_context *c, struct tap_map *map, const union tap_value *keys,
		 int64_t value)
{
	return add_by_keys(c, map, ANY_KEYS(map), keys, value) ||
	       add_in_turn(c, map, keys, value,
			   (struct label){ .hash = hash_of(ANY_KEYS(map), keys) });
}

/* The slow paths are kept apart so that the quick ones need no stack. */
NOT_INLINED bool add_long_slowly(struct tap_context *c, struct tap_map *map, int64_t key,
				 int64_t value)
{
	return tap_map_add(c, map, &(union tap_value){ .number = key }, value);
}

bool tap_map_add_long(struct tap_context *c, struct tap_map *map, int64_t key, int64_t value)
{
	if (add_by_keys(c, map, ONE_LONG, &(union tap_value){ .number = key }, value))
		return true;
	return add_long_slowly(c, map, key, value);
}

INLINED bool is_constant(const struct tap_map *map, const char *string)
{
	return (unsigned long)string - map->constants.start < map->constants.size;
}

INLINED unsigned long hash_of_constant(const char *string)
{
	return (unsigned long)string * SPREAD;
}

/* True if it is the string's last. */
INLINED bool read_word(unsigned long *word, const char *string)
{
	unsigned long nul = find_nul(*word = load_whole_word(string));

	if (nul)
		*word &= through_nul(nul);
	return nul;
}

/* False if the string is not short, or lies at the very end of a page. */
INLINED bool read_short_key(struct short_key *key, const char *string)
{
#define READ(member, index) read_word(&key->member, string + (index)*WORD_BYTES)
	*key = (struct short_key){ 0 };
	return may_read(string, TAP_SHORT_STRING) && TAP_LIKELY(EACH_WORD(READ, ||));
}

INLINED unsigned long hash_of_short_key(struct short_key key)
{
#define WORD(member, index) key.member
	return (EACH_WORD(WORD, +)) * SPREAD;
}

INLINED bool is_same_short_key(const struct short_key *a, struct short_key b)
{
#define IS_SAME(member, index) (a->member == b.member)
	return EACH_WORD(IS_SAME, &&);
}

NOT_INLINED bool add_string_slowly(struct tap_context *c, struct tap_map *map, const char *string,
				   int64_t value)
{
	const union tap_value keys = { .string = string };
	struct short_key key;

	if (is_constant(map, string))
		return add_in_turn(c, map, &keys, value,
				   (struct label){ hash_of_constant(string), string, NULL });
	if (read_short_key(&key, string))
		return add_in_turn(c, map, &keys, value,
				   (struct label){ hash_of_short_key(key), NULL, &key });
	return add_by_keys(c, map, ONE_STRING, &keys, value) || tap_map_add(c, map, &keys, value);
}

INLINED struct partial *partial_of_string(struct tap_context *c, struct tap_map *map,
					  const char *string)
{
	struct partial *partial;
	struct short_key key;

	if (is_constant(map, string)) {
		partial = partial_for(c, map, hash_of_constant(string));
		return TAP_LIKELY(partial->constant == string) ? partial : NULL;
	}
	if (!read_short_key(&key, string))
		return NULL;
	partial = partial_for(c, map, hash_of_short_key(key));
	return TAP_LIKELY(is_same_short_key(&partial->key, key) && partial->entry) ? partial : NULL;
}

bool tap_map_add_string(struct tap_context *c, struct tap_map *map, const char *key, int64_t value)
{
	struct partial *partial = partial_of_string(c, map, key);

	if (TAP_UNLIKELY(!partial))
		return add_string_slowly(c, map, key, value);
	add_value(map, partial->value, value);
	return true;
}

void tap_map_collect(struct tap_map *map)
{
	for (struct tap_context *c = tap_contexts; c; c = c->next)
		for (unsigned i = 0; i < TAP_PARTIALS; i++)
			if (partial_at(c, map, i)->entry)
				drain(map, partial_at(c, map, i));
	map->has_partials = false;
}
