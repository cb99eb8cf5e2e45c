// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Text or bytes built piece by piece. Start one as `struct buffer out = { .arena = arena }`.
 * Without an arena it is on the heap, and must be freed.
 */
#pragma once

#include <string.h>

#include "common/arena.h"

struct buffer {
	struct arena *arena;
	char *data; /* NUL-terminated once anything has been added */
	size_t length;
	size_t capacity;
};

void buffer_grow(struct buffer *buffer, size_t extra);
void buffer_free(struct buffer *buffer);

/* Room for `extra` more bytes and a NUL. Whoever fills it adds to the length. */
static inline char *buffer_room(struct buffer *buffer, size_t extra)
{
	if (buffer->capacity - buffer->length <= extra)
		buffer_grow(buffer, extra);
	return buffer->data + buffer->length;
}

static inline void buffer_add(struct buffer *buffer, const void *data, size_t length)
{
	char *end = buffer_room(buffer, length);

	if (length)
		memcpy(end, data, length);
	end[length] = '\0';
	buffer->length += length;
}

static inline void buffer_add_text(struct buffer *buffer, const char *text)
{
	buffer_add(buffer, text, strlen(text));
}

void buffer_add_char(struct buffer *buffer, char character);
void buffer_printf(struct buffer *buffer, const char *format, ...) PRINTF_LIKE(2);
void buffer_vprintf(struct buffer *buffer, const char *format, va_list arguments);

/* Adds a double-quoted literal that means `text` both in C and in a script. */
void buffer_add_quoted(struct buffer *buffer, const char *text);

/* Adds `text` as one word of a POSIX shell command. */
void buffer_add_shell_word(struct buffer *buffer, const char *text);

void buffer_truncate(struct buffer *buffer, size_t length);

/* NUL-terminated however it was filled, and never NULL. */
const char *buffer_text(const struct buffer *buffer);
