// SPDX-License-Identifier: GPL-2.0-or-later
/* Small questions about strings, and lists of them. */
#pragma once

#include "common/vec.h"

static inline bool text_equal(const char *left, const char *right)
{
	return strcmp(left, right) == 0;
}

bool text_starts_with(const char *text, const char *prefix);
bool text_ends_with(const char *text, const char *suffix);

/* Whether a list of words between single spaces has the one of `length` bytes at `word`. */
bool text_has_word(const char *list, const char *word, size_t length);

/* Shell patterns: `*`, `?` and `[...]`. `*` matches `/` too. */
bool text_is_glob(const char *text);
bool text_matches(const char *pattern, const char *text);
/* The list ends with NULL. False if it, or the text, is NULL. */
bool text_matches_any(const char *const *patterns, const char *text);

/* Empty pieces are left out. */
string_vec text_split(struct arena *arena, const char *text, const char *separators);
const char *text_join(struct arena *arena, const string_vec *pieces, const char *separator);
const char *text_hex(struct arena *arena, const void *bytes, size_t length);

bool string_vec_contains(const string_vec *strings, const char *text);
void string_vec_sort(string_vec *strings);
