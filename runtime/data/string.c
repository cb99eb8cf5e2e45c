// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Copying, joining and comparing script strings. The cost follows a string's length, never the size
 * of its buffer.
 */
#include "tap/string.h"
#include "words.h"

unsigned tap_string_length(const char *string)
{
	for (unsigned length = 0;; length += WORD_BYTES) {
		unsigned long nul = find_nul(load_word(string + length));

		if (nul)
			return length + bytes_before_nul(nul);
	}
}

bool tap_string_equal(const char *a, const char *b)
{
	return words_equal(a, b);
}

int tap_string_compare(const char *a, const char *b)
{
	while (*a && *a == *b)
		a++, b++;
	return (unsigned char)*a - (unsigned char)*b;
}

/* Counts a loss in the context, if there is one. */
INLINED unsigned put(struct tap_context *c, char *out, const char *string, unsigned size)
{
	unsigned length = 0;

	for (; length + WORD_BYTES < size; length += WORD_BYTES) {
		unsigned long word = load_word(string + length), nul = find_nul(word);

		if (nul) {
			store_word(out + length, word & through_nul(nul));
			return length + bytes_before_nul(nul);
		}
		store_word(out + length, word);
	}
	for (; length + 1 < size && string[length]; length++)
		out[length] = string[length];
	if (c && string[length])
		tap_note_truncation(c);
	out[length] = 0;
	return length;
}

unsigned tap_string_put(char *out, const char *string, unsigned size)
{
	return put(NULL, out, string, size);
}

static unsigned put_counting_loss(struct tap_context *c, char *out, const char *string,
				  unsigned size)
{
	return put(c, out, string, size);
}

char *tap_string_copy(struct tap_context *c, char *out, const char *string)
{
	put_counting_loss(c, out, string, tap_string_size);
	return out;
}

static void append_to_itself(struct tap_context *c, char *out, unsigned length)
{
	unsigned room = tap_string_size - 1 - length;
	unsigned added = length < room ? length : room;

	for (unsigned i = 0; i < added; i++)
		out[length + i] = out[i];
	out[length + added] = 0;
	if (added < length)
		tap_note_truncation(c);
}

char *tap_string_join(struct tap_context *c, char *out, const char *left, const char *right)
{
	unsigned length = left == out ? tap_string_length(out)
				      : put_counting_loss(c, out, left, tap_string_size);

	if (right == out)
		append_to_itself(c, out, length);
	else
		put_counting_loss(c, out + length, right, tap_string_size - length);
	return out;
}

char *tap_string_append(struct tap_context *c, char *out, const char *string)
{
	return tap_string_join(c, out, out, string);
}
