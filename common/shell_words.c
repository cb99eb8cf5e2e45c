// SPDX-License-Identifier: GPL-2.0-or-later
/* The quoting rules of the POSIX shell. Anything that would be expanded is refused. */
#include "common/shell_words.h"

#include "common/buffer.h"

/* Each of these returns what follows the part that it read, or NULL. */
static const char *read_quoted(const char *at, struct buffer *word)
{
	char quote = *at++;

	for (; *at != quote; at++) {
		if (!*at || (quote == '"' && strchr("$`", *at)))
			return NULL;
		if (quote == '"' && *at == '\\' && at[1] == '\n')
			return NULL;
		if (quote == '"' && *at == '\\' && at[1] && strchr("$`\"\\", at[1]))
			at++;
		buffer_add_char(word, *at);
	}
	return at + 1;
}

static const char *read_word(const char *at, const char *refused, struct buffer *word)
{
	while (at && *at && !strchr(" \t;", *at)) {
		if (*at == '\'' || *at == '"') {
			at = read_quoted(at, word);
			continue;
		}
		if (strchr("$`|&<>()*?[\n", *at) || strchr(refused, *at) ||
		    (*at == '\\' && (!*++at || *at == '\n')))
			return NULL;
		buffer_add_char(word, *at++);
	}
	return at;
}

bool shell_words_split(struct arena *arena, const char *line, const char *refused,
		       command_vec *commands)
{
	string_vec words = { 0 };

	for (const char *at = line; at;) {
		struct buffer word = { .arena = arena };

		at += strspn(at, " \t");
		if (*at && *at != ';') {
			at = read_word(at, refused, &word);
			VEC_PUSH(arena, &words, buffer_text(&word));
			continue;
		}
		if (*at && strchr(refused, *at))
			return false;
		if (words.count)
			VEC_PUSH(arena, commands, words);
		words = (string_vec){ 0 };
		if (!*at++)
			return true;
	}
	return false;
}
