// SPDX-License-Identifier: GPL-2.0-or-later
/* Places and names as LSP writes them, to and from the translator's. */
#include <ctype.h>
#include <stdlib.h>

#include "common/file.h"
#include "common/text.h"
#include "driver/editor/editor.h"

#define FILE_SCHEME "file://"

/* The UTF-16 units of the character that starts with this byte; 0 within a character. */
static unsigned units_of(unsigned char byte)
{
	return (byte & 0xc0) == 0x80 ? 0 : byte >= 0xf0 ? 2 : 1;
}

size_t offset_of_position(const char *text, const json_t *position)
{
	json_int_t line = json_integer_value(json_object_get(position, "line"));
	json_int_t units = json_integer_value(json_object_get(position, "character"));
	const char *at = text;

	for (; line > 0 && *at; at++)
		line -= *at == '\n';
	for (; *at && *at != '\n' && (units > 0 || !units_of(*at)); at++)
		units -= units_of(*at);
	return at - text;
}

static json_t *position_of_offset(const char *text, size_t offset)
{
	unsigned line = 0, units = 0;

	for (size_t i = 0; i < offset && text[i]; i++) {
		line += text[i] == '\n';
		units = text[i] == '\n' ? 0 : units + units_of(text[i]);
	}
	return json_pack("{s:i, s:i}", "line", line, "character", units);
}

json_t *range_of_offsets(const char *text, size_t start, size_t end)
{
	return json_pack("{s:o, s:o}", "start", position_of_offset(text, start), "end",
			 position_of_offset(text, end));
}

json_t *range_of_location(const struct location *location)
{
	size_t start = location_start(location) - location->source->text;

	return range_of_offsets(location->source->text, start, start + location->length);
}

static const char *uri_of_path(struct arena *arena, const char *path)
{
	struct buffer uri = { .arena = arena };

	buffer_add_text(&uri, FILE_SCHEME);
	for (const char *at = path_resolve(arena, path) ?: path; *at; at++)
		buffer_printf(&uri,
			      isalnum((unsigned char)*at) || strchr("/-._~", *at) ? "%c" : "%%%02X",
			      (unsigned char)*at);
	return buffer_text(&uri);
}

json_t *place_of_location(const struct question *question, const struct location *location)
{
	const char *name = location->source->name;

	return json_pack("{s:s, s:o}", "uri",
			 text_equal(name, question->path) ? question->uri
							  : uri_of_path(question->arena, name),
			 "range", range_of_location(location));
}

const char *path_of_uri(struct arena *arena, const char *uri)
{
	struct buffer path = { .arena = arena };

	for (uri += text_starts_with(uri, FILE_SCHEME) ? strlen(FILE_SCHEME) : 0; *uri; uri++) {
		unsigned byte = (unsigned char)*uri;

		if (*uri == '%' && isxdigit((unsigned char)uri[1]) &&
		    isxdigit((unsigned char)uri[2])) {
			byte = strtoul((char[]){ uri[1], uri[2], '\0' }, NULL, 16);
			uri += 2;
		}
		buffer_add_char(&path, (char)byte);
	}
	return buffer_text(&path);
}

json_t *string_of_text(struct arena *arena, const char *text)
{
	json_t *string = json_string(text);

	if (string)
		return string;

	char *plain = arena_strdup(arena, text);

	for (char *at = plain; *at; at++)
		if (!isascii((unsigned char)*at))
			*at = '?';
	return json_string(plain);
}
