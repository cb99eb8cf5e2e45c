// SPDX-License-Identifier: GPL-2.0-or-later
/* Building constant data for the runtime. */
#include "backend/module/records/datum.h"

static struct datum *datum_new(struct arena *arena, struct datum datum)
{
	return arena_copy(arena, &datum, sizeof(datum));
}

struct datum *datum_number(struct arena *arena, int64_t number)
{
	return datum_new(arena, (struct datum){ DATUM_NUMBER, .number = number });
}

struct datum *datum_string(struct arena *arena, const char *text)
{
	return datum_new(arena, (struct datum){ DATUM_STRING, .text = text });
}

struct datum *datum_bytes(struct arena *arena, const void *bytes, size_t length)
{
	return datum_new(arena, (struct datum){ DATUM_BYTES, .number = length, .text = bytes });
}

struct datum *datum_symbol(struct arena *arena, const char *symbol)
{
	return datum_new(arena, (struct datum){ DATUM_SYMBOL, .text = symbol });
}

struct datum *datum_record(struct arena *arena, const char *header, const char *c_type)
{
	return datum_new(arena, (struct datum){ DATUM_RECORD, .c_type = c_type, .header = header });
}

struct datum *datum_array(struct arena *arena, const char *header, const char *c_type)
{
	return datum_new(arena, (struct datum){ DATUM_ARRAY, .c_type = c_type, .header = header });
}

void datum_set(struct arena *arena, struct datum *record, const char *field,
	       const struct datum *value)
{
	VEC_PUSH(arena, &record->fields, (struct datum_field){ field, value });
}

void datum_append(struct arena *arena, struct datum *array, const struct datum *item)
{
	VEC_PUSH(arena, &array->fields, (struct datum_field){ NULL, item });
}
