// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Finding, creating and deleting the elements of a script's arrays. Each operation is written once,
 * over a key layout, and compiled three times: for one long, for one string, and for any keys.
 */
// needs: data/string data/stat data/lock
#include "tap/map.h"
#include "words.h"

_Static_assert(sizeof(struct tap_entry) == TAP_ENTRY_HEADER_BYTES(sizeof(void *)),
	       "the translator computes offsets from this size");

/* 2^n divided by the golden ratio: multiplying by it spreads every bit into the top ones. */
#define SPREAD ((unsigned long)(0x9e3779b97f4a7c15ull >> (64 - 8 * WORD_BYTES)) | 1)
#define WORD_BITS (8 * WORD_BYTES)
#define MISSES_PER_TAKEOVER 8

struct key_layout {
	unsigned count, strings;
};

#define ONE_LONG ((struct key_layout){ 1, 0 })
#define ONE_STRING ((struct key_layout){ 1, 1 })
#define ANY_KEYS(map) ((struct key_layout){ (map)->key_count, (map)->string_keys })

/* One CPU's running total for one entry. */
struct partial {
	union {
		struct tap_entry *entry;
		int64_t alignment;
	};
	int64_t value[];
};

INLINED unsigned long mix(unsigned long hash, unsigned long word)
{
	/*
	 * The rotation brings the well-mixed top bits down to where the next product spreads them.
	 */
	return ((hash << 13 | hash >> (WORD_BITS - 13)) ^ word) * SPREAD;
}

INLINED unsigned long mix_number(unsigned long hash, uint64_t number)
{
	if (WORD_BYTES < sizeof(number))
		hash = mix(hash, number >> 32);
	return mix(hash, number);
}

/* What a pass over the keys finds. The last two fields describe the last string. */
struct digest {
	unsigned long hash;
	unsigned long last_offset, last_word;
};

INLINED void mix_string(struct digest *digest, const char *string)
{
	for (digest->last_offset = 0;; digest->last_offset += WORD_BYTES) {
		unsigned long word = load_word(string + digest->last_offset), nul = find_nul(word);

		if (nul) {
			digest->last_word = word & through_nul(nul);
			digest->hash = mix(digest->hash, digest->last_word);
			return;
		}
		digest->hash = mix(digest->hash, word);
	}
}

INLINED struct digest digest_of(struct key_layout layout, const union tap_value *keys)
{
	struct digest digest = { 0 };

	for (unsigned i = 0; i < layout.count; i++) {
		if (layout.strings >> i & 1)
			mix_string(&digest, keys[i].string);
		else
			digest.hash = mix_number(digest.hash, keys[i].number);
	}
	return digest;
}

INLINED struct tap_entry **bucket_for(struct tap_map *map, struct key_layout layout,
				      const union tap_value *keys)
{
	return &map->buckets[digest_of(layout, keys).hash >> map->hash_shift];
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

/* A stored key is padded with zeros to a whole word. */
INLINED bool is_stored_string(const char *stored, const char *string)
{
	for (;; stored += WORD_BYTES, string += WORD_BYTES) {
		unsigned long word = load_word(string), nul = find_nul(word);

		if (nul)
			return load_whole_word(stored) == (word & through_nul(nul));
		if (load_whole_word(stored) != word)
			return false;
	}
}

/* The same test, spared a second search for the string's end. */
INLINED bool is_digested_string(const char *stored, const char *string, struct digest digest)
{
	for (unsigned long offset = 0; offset < digest.last_offset; offset += WORD_BYTES)
		if (load_whole_word(stored + offset) != load_whole_word(string + offset))
			return false;
	return load_whole_word(stored + digest.last_offset) == digest.last_word;
}

INLINED bool has_keys(struct tap_map *map, struct tap_entry *entry, struct key_layout layout,
		      const union tap_value *keys)
{
	for (unsigned i = 0; i < layout.count; i++) {
		const void *stored = tap_entry_key(map, entry, i);

		if (layout.strings >> i & 1 ? !is_stored_string(stored, keys[i].string)
					    : *(const int64_t *)stored != keys[i].number)
			return false;
	}
	return true;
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

INLINED void add_value(struct tap_map *map, void *total, int64_t value)
{
	if (map->value_kind == TAP_VALUE_STAT)
		tap_stat_add(total, map->shape, value);
	else
		*(int64_t *)total += value;
}

INLINED struct partial *partial_at(struct tap_context *c, struct tap_map *map, unsigned index)
{
	return tap_per_cpu(c, map->partials_offset + index * TAP_PARTIAL_BYTES(map->value_bytes));
}

INLINED struct partial *partial_for(struct tap_context *c, struct tap_map *map,
				    struct digest digest)
{
	return partial_at(c, map, digest.hash >> (WORD_BITS - TAP_PARTIAL_BITS));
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
}

/*
 * This CPU has no total for the element, so it is added to in place. Now and then it takes over the
 * total that its hash selects, and so the busiest elements come to have one.
 */
static bool add_in_turn(struct tap_context *c, struct tap_map *map, const union tap_value *keys,
			int64_t value)
{
	struct partial *partial = partial_for(c, map, digest_of(ANY_KEYS(map), keys));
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
	if (total && !partial->entry) {
		partial->entry = (struct tap_entry *)total - 1;
		map->has_partials = true;
	}
	tap_unlock(c, &map->adders, TAP_LOCK_WRITE);
	return total;
}

INLINED bool add_to_partial(struct tap_context *c, struct tap_map *map, struct key_layout layout,
			    const union tap_value *keys, int64_t value)
{
	struct digest digest = digest_of(layout, keys);
	struct partial *partial = partial_for(c, map, digest);
	struct tap_entry *entry = partial->entry;

	if (TAP_UNLIKELY(!entry))
		return false;
	if (layout.count == 1 && layout.strings
		    ? !is_digested_string(tap_entry_key(map, entry, 0), keys->string, digest)
		    : !has_keys(map, entry, layout, keys))
		return false;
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

void tap_map_init(struct tap_map *map, void *memory)
{
	map->buckets = memory;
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
	static __attribute__((__noinline__)) bool add_slowly##suffix(                          \
		struct tap_context *c, struct tap_map *map, parameter, int64_t value)          \
	{                                                                                      \
		return add_in_turn(c, map, keys, value);                                       \
	}                                                                                      \
	bool tap_map_add##suffix(struct tap_context *c, struct tap_map *map, parameter,        \
				 int64_t value)                                                \
	{                                                                                      \
		return add_to_partial(c, map, layout, keys, value) ||                          \
		       add_slowly##suffix(c, map, key, value);                                 \
	}                                                                                      \
	void tap_map_delete##suffix(struct tap_map *map, parameter)                            \
	{                                                                                      \
		delete_keys(map, layout, keys);                                                \
	}

DEFINE_OPERATIONS(, ANY_KEYS(map), const union tap_value *key, key)
DEFINE_OPERATIONS(_long, ONE_LONG, int64_t key, &(union tap_value){ .number = key })
DEFINE_OPERATIONS(_string, ONE_STRING, const char *key, &(union tap_value){ .string = key })
