// SPDX-License-Identifier: GPL-2.0-or-later
/* The language server: what its parts share. It speaks the Language Server Protocol, LSP. */
#pragma once

#include <ctype.h>
#include <jansson.h>

#include "driver/driver.h"

/* One piece of work on one file. Its arena, and so its target, last only that long. */
struct question {
	struct arena *arena;
	struct invocation invocation; /* whose diag keeps messages without printing them */
	const struct target *target;
	const char *uri, *path;
	const char *text; /* as the translator sees it: no byte-order mark or carriage returns */
	size_t cursor; /* an offset in the text */
};

/* transport.c */
/* NULL at the end of the input, or with `*is_malformed` after a message that is no JSON. */
json_t *message_read(bool *is_malformed);
void message_send(json_t *message); /* and frees it */
bool message_is_waiting(void);

/* positions.c. LSP counts lines from 0, and the characters within one in UTF-16. */
size_t offset_of_position(const char *text, const json_t *position);
json_t *range_of_offsets(const char *text, size_t start, size_t end);
json_t *range_of_location(const struct location *location);
json_t *place_of_location(const struct question *question, const struct location *location);
const char *path_of_uri(struct arena *arena, const char *uri);
/* A JSON string, even of text that is not UTF-8. */
json_t *string_of_text(struct arena *arena, const char *text);

/* surroundings.c: what the cursor is in. The text may be unfinished, so it is not parsed. */
struct surroundings {
	size_t declaration, next_declaration; /* where the one that it is in, and the next, start */
	size_t word, word_end; /* of the name at the cursor, with any $ or @ */
	size_t point; /* where the probe point that it is in starts */
	size_t string; /* where the text of its string starts, or 0 outside any */
	bool is_in_point, is_in_comment;
	const char *points; /* of the probe whose body it is in, or NULL */
	const char *closers; /* the brackets that would close all that is open */
};

struct surroundings surroundings_of(const struct question *question);

static inline bool is_letter(char character)
{
	return isalnum((unsigned char)character) || character == '_' || character == '$';
}

/* The plain names in the cursor's handler or function, each with the place of its first use. */
struct map locals_around(const struct question *question, const struct surroundings *around);

/* Parses the file, if need be without the declaration that is being written. */
bool parse_around(struct question *question, const struct surroundings *around,
		  struct elaborate_request *request);

/* The variables of the probe that the cursor is in, each as "name:type". */
string_vec variables_around(const struct question *question, const struct surroundings *around);

/* Each of these is a result in LSP's terms. */
json_t *diagnose(struct question *question);
json_t *complete(struct question *question);
json_t *hover(struct question *question);
json_t *find_definition(struct question *question);
