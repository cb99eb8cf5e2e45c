// SPDX-License-Identifier: GPL-2.0-or-later
/* Growing byte buffers, and the quoting that keeps users' text from becoming code. */
#include "common/buffer.h"

#include <stdio.h>
#include <string.h>

static void reserve(struct buffer *buffer, size_t extra)
{
	if (buffer->length + extra < buffer->capacity)
		return;
	buffer->capacity = 2 * buffer->capacity + extra + 64;
	char *grown = arena_alloc(buffer->arena, buffer->capacity);

	if (buffer->length)
		memcpy(grown, buffer->data, buffer->length);
	buffer->data = grown;
}

void buffer_add(struct buffer *buffer, const void *data, size_t length)
{
	reserve(buffer, length);
	if (length)
		memcpy(buffer->data + buffer->length, data, length);
	buffer->length += length;
	buffer->data[buffer->length] = '\0';
}

void buffer_add_text(struct buffer *buffer, const char *text)
{
	buffer_add(buffer, text, strlen(text));
}

void buffer_add_char(struct buffer *buffer, char character)
{
	buffer_add(buffer, &character, 1);
}

void buffer_vprintf(struct buffer *buffer, const char *format, va_list arguments)
{
	va_list again;

	va_copy(again, arguments);
	reserve(buffer, 0);
	size_t room = buffer->capacity - buffer->length;
	int length = vsnprintf(buffer->data + buffer->length, room, format, arguments);

	if (length > 0 && (size_t)length >= room) {
		reserve(buffer, length);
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
	return buffer->data ? buffer->data : "";
}
