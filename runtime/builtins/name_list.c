// SPDX-License-Identifier: GPL-2.0-or-later
/* Looks names up in a list of words that single spaces separate. */
// needs: data/string
#include "tap/context.h"
#include "tap/string.h"

const char *tap_fn___word_at(struct tap_context *c, char *out, const char *words, int64_t position);
int64_t tap_fn___word_position(struct tap_context *c, const char *words, const char *word);
const char *tap_fn___bit_names(struct tap_context *c, char *out, const char *words, int64_t bits,
			       const char *separator);

static size_t word_length(const char *word)
{
	size_t length = 0;

	while (word[length] && word[length] != ' ')
		length++;
	return length;
}

static const char *next_word(const char *word)
{
	word += word_length(word);
	return *word ? word + 1 : word;
}

static bool is_name(const char *word)
{
	return *word && *word != '-';
}

static void append_word(char *out, const char *word)
{
	size_t end = tap_string_length(out);

	for (; *word && *word != ' ' && end + 1 < tap_string_size; word++)
		out[end++] = *word;
	out[end] = '\0';
}

const char *tap_fn___word_at(struct tap_context *c, char *out, const char *words, int64_t position)
{
	for (; *words && position > 0; position--)
		words = next_word(words);
	*out = '\0';
	if (position == 0 && is_name(words))
		append_word(out, words);
	return out;
}

const char *tap_fn___name_or(struct tap_context *c, char *out, const char *words, int64_t position,
			     const char *otherwise)
{
	return *tap_fn___word_at(c, out, words, position) ? out
							  : tap_string_copy(c, out, otherwise);
}

int64_t tap_fn___word_position(struct tap_context *c, const char *words, const char *word)
{
	for (int position = 0; *words; words = next_word(words), position++) {
		size_t length = word_length(words), same = 0;

		while (same < length && words[same] == word[same])
			same++;
		if (same == length && !word[length] && is_name(words))
			return position;
	}
	return -1;
}

const char *tap_fn___bit_names(struct tap_context *c, char *out, const char *words, int64_t bits,
			       const char *separator)
{
	*out = '\0';
	for (uint64_t rest = bits; *words && rest; words = next_word(words), rest >>= 1) {
		if (!(rest & 1) || !is_name(words))
			continue;
		if (*out)
			tap_string_append(c, out, separator);
		append_word(out, words);
	}
	return out;
}
