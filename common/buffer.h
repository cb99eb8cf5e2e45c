// SPDX-License-Identifier: GPL-2.0-or-later
/* Text or bytes built piece by piece. Start one as `struct buffer out = { .arena = arena }`. */
#pragma once

#include "common/arena.h"

struct buffer {
	struct arena *arena;
	char *data; /* NUL-terminated once anything has been added */
	size_t length;
	size_t capacity;
};

void buffer_add(struct buffer *buffer, const void *data, size_t length);
void buffer_add_text(struct buffer *buffer, const char *text);
void buffer_add_char(struct buffer *buffer, char character);
void buffer_printf(struct buffer *buffer, const char *format, ...) PRINTF_LIKE(2);
void buffer_vprintf(struct buffer *buffer, const char *format, va_list arguments);

/* Adds a double-quoted literal that means `text` both in C and in a script. */
void buffer_add_quoted(struct buffer *buffer, const char *text);

/* Adds `text` as one word of a POSIX shell command. */
void buffer_add_shell_word(struct buffer *buffer, const char *text);

void buffer_truncate(struct buffer *buffer, size_t length);

/* Never NULL. */
const char *buffer_text(const struct buffer *buffer);
