// SPDX-License-Identifier: GPL-2.0-or-later
/* Growing byte buffers, and the quoting that keeps users' text from becoming code. */
#include "common/buffer.h"

#include <stdio.h>
#include <stdlib.h>

void buffer_grow(struct buffer *buffer, size_t extra)
{
	if (extra > SIZE_MAX / 4 || buffer->capacity > SIZE_MAX / 4)
		require_memory(NULL);
	buffer->capacity = larger(2 * buffer->capacity, buffer->length + extra) + 64;
	if (!buffer->arena) {
		buffer->data = require_memory(realloc(buffer->data, buffer->capacity));
		return;
	}
	char *grown = arena_alloc(buffer->arena, buffer->capacity);

	if (buffer->length)
		memcpy(grown, buffer->data, buffer->length);
	buffer->data = grown;
}

void buffer_free(struct buffer *buffer)
{
	if (!buffer->arena)
		free(buffer->data);
	*buffer = (struct buffer){ .arena = buffer->arena };
}

void buffer_add_char(struct buffer *buffer, char character)
{
	buffer_add(buffer, &character, 1);
}

void buffer_vprintf(struct buffer *buffer, const char *format, va_list arguments)
{
	va_list again;

	va_copy(again, arguments);
	buffer_room(buffer, 0);
	size_t room = buffer->capacity - buffer->length;
	int length = vsnprintf(buffer->data + buffer->length, room, format, arguments);

	if (length > 0 && (size_t)length >= room) {
		buffer_room(buffer, length);
		vsnprintf(buffer->data + buffer->length, (size_t)length + 1, format, again);
	}
	va_end(again);
	if (length > 0)
		buffer->length += length;
}

void buffer_printf(struct buffer *buffer, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	buffer_vprintf(buffer, format, arguments);
	va_end(arguments);
}

void buffer_add_quoted(struct buffer *buffer, const char *text)
{
	buffer_add_char(buffer, '"');
	for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
		bool starts_trigraph = at[0] == '?' && at[1] == '?';

		if (*at == '"' || *at == '\\')
			buffer_printf(buffer, "\\%c", *at);
		else if (*at == '\n')
			buffer_add_text(buffer, "\\n");
		else if (*at == '\t')
			buffer_add_text(buffer, "\\t");
		else if (*at < ' ' || *at > '~' || starts_trigraph)
			buffer_printf(buffer, "\\%03o", *at);
		else
			buffer_add(buffer, at, 1);
	}
	buffer_add_char(buffer, '"');
}

void buffer_add_shell_word(struct buffer *buffer, const char *text)
{
	buffer_add_char(buffer, '\'');
	for (; *text; text++) {
		if (*text == '\'')
			buffer_add_text(buffer, "'\\''");
		else
			buffer_add_char(buffer, *text);
	}
	buffer_add_char(buffer, '\'');
}

void buffer_truncate(struct buffer *buffer, size_t length)
{
	if (length < buffer->length) {
		buffer->length = length;
		buffer->data[length] = '\0';
	}
}

const char *buffer_text(const struct buffer *buffer)
{
	if (!buffer->data)
		return "";
	buffer->data[buffer->length] = '\0';
	return buffer->data;
}
