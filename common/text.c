// SPDX-License-Identifier: GPL-2.0-or-later
/* String helpers. */
#include "common/text.h"

#include <fnmatch.h>
#include <stdlib.h>

#include "common/buffer.h"

bool text_starts_with(const char *text, const char *prefix)
{
	return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool text_ends_with(const char *text, const char *suffix)
{
	size_t length = strlen(text), suffix_length = strlen(suffix);

	return length >= suffix_length && text_equal(text + length - suffix_length, suffix);
}

bool text_has_word(const char *list, const char *word, size_t length)
{
	for (const char *end; *list; list = *end ? end + 1 : end) {
		end = strchrnul(list, ' ');
		if ((size_t)(end - list) == length && memcmp(list, word, length) == 0)
			return true;
	}
	return false;
}

bool text_is_glob(const char *text)
{
	return strpbrk(text, "*?[") != NULL;
}

bool text_matches(const char *pattern, const char *text)
{
	/* Most candidates differ in the literal head, which is far cheaper than fnmatch(). */
	size_t head = strcspn(pattern, "*?[\\");

	return strncmp(pattern, text, head) == 0 && fnmatch(pattern + head, text + head, 0) == 0;
}

bool text_matches_any(const char *const *patterns, const char *text)
{
	for (; patterns && text && *patterns; patterns++)
		if (text_matches(*patterns, text))
			return true;
	return false;
}

string_vec text_split(struct arena *arena, const char *text, const char *separators)
{
	string_vec pieces = { 0 };

	for (text += strspn(text, separators); *text; text += strspn(text, separators)) {
		size_t length = strcspn(text, separators);

		VEC_PUSH(arena, &pieces, arena_strndup(arena, text, length));
		text += length;
	}
	return pieces;
}

const char *text_join(struct arena *arena, const string_vec *pieces, const char *separator)
{
	struct buffer joined = { .arena = arena };

	for (size_t i = 0; i < pieces->count; i++)
		buffer_printf(&joined, "%s%s", i ? separator : "", pieces->items[i]);
	return buffer_text(&joined);
}

const char *text_hex(struct arena *arena, const void *bytes, size_t length)
{
	char *hex = arena_alloc(arena, 2 * length + 1);

	for (size_t i = 0; i < 2 * length; i++)
		hex[i] =
			"0123456789abcdef"[((const uint8_t *)bytes)[i / 2] >> (i % 2 ? 0 : 4) & 15];
	return hex;
}

bool string_vec_contains(const string_vec *strings, const char *text)
{
	VEC_EACH(string, strings) {
		if (text_equal(*string, text))
			return true;
	}
	return false;
}

static int compare_strings(const void *left, const void *right)
{
	return strcmp(*(const char *const *)left, *(const char *const *)right);
}

void string_vec_sort(string_vec *strings)
{
	if (strings->count)
		qsort(strings->items, strings->count, sizeof(*strings->items), compare_strings);
}
