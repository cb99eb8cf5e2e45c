// SPDX-License-Identifier: GPL-2.0-or-later
/* Formatting into script strings. The unit is data/sprint. */
#pragma once

#include "tap/context.h"

/* Text that goes to a string's buffer, and the string that it has become. */
static inline struct tap_text tap_text_for(char *out)
{
	return (struct tap_text){ .data = out, .capacity = tap_string_size - 1 };
}

static inline const char *tap_text_finish(struct tap_context *c, struct tap_text *text)
{
	if (text->length > text->capacity) {
		text->length = text->capacity;
		tap_note_truncation(c);
	}
	text->data[text->length] = 0;
	return text->data;
}

const char *tap_sprintf(struct tap_context *c, char *out, const char *format,
			const union tap_value *values);

/*
 * For a format with %m or %M, which may fail. `signature` has each value's conversion letter. It
 * changes `values`.
 */
const char *tap_sprintf_memory(struct tap_context *c, char *out, const char *format,
			       const char *signature, union tap_value *values);

const char *tap_sprint_histogram(struct tap_context *c, char *out,
				 const struct tap_histogram_shape *shape, const int64_t *buckets);
