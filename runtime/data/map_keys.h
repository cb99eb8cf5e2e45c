// SPDX-License-Identifier: GPL-2.0-or-later
/* Hashing and comparing the keys of arrays. A layout that is a constant gives code for it alone. */
#pragma once

#include "tap/map.h"
#include "words.h"

/* 2^n divided by the golden ratio: multiplying by it spreads every bit into the top ones. */
#define SPREAD ((unsigned long)(0x9e3779b97f4a7c15ull >> (64 - 8 * WORD_BYTES)) | 1)
#define WORD_BITS (8 * WORD_BYTES)

struct key_layout {
	unsigned count, strings;
};

#define ONE_LONG ((struct key_layout){ 1, 0 })
#define ONE_STRING ((struct key_layout){ 1, 1 })
#define ANY_KEYS(map) ((struct key_layout){ (map)->key_count, (map)->string_keys })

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

INLINED unsigned long mix_string(unsigned long hash, const char *string)
{
	for (;; string += WORD_BYTES) {
		unsigned long word = load_word(string), nul = find_nul(word);

		if (nul)
			return mix(hash, word & through_nul(nul));
		hash = mix(hash, word);
	}
}

INLINED unsigned long hash_of(struct key_layout layout, const union tap_value *keys)
{
	unsigned long hash = 0;

	for (unsigned i = 0; i < layout.count; i++)
		hash = layout.strings >> i & 1 ? mix_string(hash, keys[i].string)
					       : mix_number(hash, keys[i].number);
	return hash;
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
