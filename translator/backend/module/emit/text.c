// SPDX-License-Identifier: GPL-2.0-or-later
/* Small pieces of C. Whatever a script's author wrote reaches the C only through these. */
#include "backend/module/emit/emitter.h"

#include <ctype.h>

void need_header(struct emitter *emitter, const char *header)
{
	if (header)
		map_add(emitter->arena, &emitter->headers, header);
}

void need_unit(struct emitter *emitter, const char *unit)
{
	if (unit)
		map_put(emitter->arena, &emitter->units, unit, unit);
}

void need_data(struct emitter *emitter, const char *name)
{
	char unit[32];

	snprintf(unit, sizeof(unit), "data/%s", name);
	if (map_get(&emitter->units, unit))
		return;
	need_unit(emitter, arena_strdup(emitter->arena, unit));
	need_header(emitter, arena_printf(emitter->arena, "tap/%s.h", name));
}

const char *unique_name(struct arena *arena, struct map *taken, const char *prefix,
			const char *name)
{
	char *plain = arena_printf(arena, "%s%s", prefix, name);

	for (char *at = plain; *at; at++)
		if (!isalnum((unsigned char)*at) || !isascii(*at))
			*at = '_';

	const char *unique = plain;

	for (size_t number = taken->entries.count; !map_add(arena, taken, unique); number++)
		unique = arena_printf(arena, "%s_%zu", plain, number);
	return unique;
}

const char *c_string(struct arena *arena, const char *text)
{
	struct buffer out = { .arena = arena };

	if (!text)
		return "NULL";
	buffer_add_quoted(&out, text);
	return buffer_text(&out);
}

const char *c_number(struct arena *arena, int64_t number)
{
	if (number == INT64_MIN)
		return "(-9223372036854775807LL - 1)";
	return arena_printf(arena, number < 0 ? "(%lldLL)" : "%lldLL", (long long)number);
}

const char *c_type(enum value_type type)
{
	return type == TYPE_STRING ? "const char *" : type == TYPE_LONG ? "int64_t " : "void ";
}

const char *value_member(enum value_type type)
{
	return type == TYPE_STRING ? "string" : "number";
}

const char *string_literal(struct emitter *emitter, const struct node *node)
{
	return c_string(emitter->arena, fitted_literal(emitter->analysis, node));
}

void write_line_mark(struct buffer *out, const struct location *location)
{
	if (!location || !location->source || !location->line)
		return;
	buffer_printf(out, "#line %u ", location->line);
	buffer_add_quoted(out, location->source->name);
	buffer_add_char(out, '\n');
}
