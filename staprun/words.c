// SPDX-License-Identifier: GPL-2.0-or-later
// Splits a command into arguments as the shell would, so that target() is the command's own process
// and not a shell's.
#include "staprun/words.h"

#include "staprun/bytes.h"

#include <stdlib.h>

// Room for `slots` pointers, followed by a copy of the text.
static char **allocate_words(const char *text, size_t slots, char **copy)
{
	char **words = allocate(1, slots * sizeof *words + strlen(text) + 1);
	*copy = strcpy((char *)(words + slots), text);
	return words;
}

char **words_for_shell(const char *text)
{
	char *copy, **words = allocate_words(text, 4, &copy);
	words[0] = "/bin/sh";
	words[1] = "-c";
	words[2] = copy;
	return words;
}

// Copies one word without its quoting. Returns the text after it, or NULL if it needs a shell.
static const char *copy_word(const char *from, char **to, bool is_first)
{
	char quote = 0;
	for (; *from && (quote || !strchr(" \t", *from)); from++) {
		if (*from == quote) {
			quote = 0;
		} else if (quote) {
			if (quote == '"' && strchr("$`\\", *from))
				return NULL;
			*(*to)++ = *from;
		} else if (*from == '\'' || *from == '"') {
			quote = *from;
		} else if (*from == '\\' && from[1] && from[1] != '\n') {
			*(*to)++ = *++from;
		} else if (strchr("|&;<>()$`\\*?[#~{}!\n", *from) || (is_first && *from == '=')) {
			return NULL;
		} else {
			*(*to)++ = *from;
		}
	}
	*(*to)++ = '\0';
	return quote ? NULL : from;
}

char **words_split(const char *text)
{
	char *to, **words = allocate_words(text, strlen(text) / 2 + 2, &to);
	const char *from = text;
	size_t count = 0;
	while (from && *(from += strspn(from, " \t"))) {
		words[count++] = to;
		from = copy_word(from, &to, count == 1);
	}
	if (from && count)
		return words;
	free(words);
	return words_for_shell(text);
}
