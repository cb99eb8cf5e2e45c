// SPDX-License-Identifier: GPL-2.0-or-later
/* The formatter, which serves both sprintf in the kernel and staprun's output. */
#pragma once

#include "tap/types.h"

/* Bytes past `capacity` are counted in `length` but not stored. No NUL is added. */
struct tap_text {
	char *data;
	size_t capacity;
	size_t length;
	size_t unstored_newlines; /* so that lost lines can be counted */
	bool swaps_bytes; /* %b is for a target of the other byte order */
};

static inline void tap_text_add_char(struct tap_text *out, char character)
{
	if (out->length < out->capacity)
		out->data[out->length] = character;
	else if (character == '\n')
		out->unstored_newlines++;
	out->length++;
}

void tap_text_add(struct tap_text *out, const char *bytes, size_t length);
void tap_text_add_string(struct tap_text *out, const char *string);

static inline void tap_text_repeat(struct tap_text *out, char character, int count)
{
	for (; count > 0; count--)
		tap_text_add_char(out, character);
}

/*
 * Appends. There is one value for each directive and each `*`. For %m and %M the value is a
 * `string` that points at the bytes, which the caller has already fetched.
 */
void tap_format(struct tap_text *out, const char *format, const union tap_value *values);

/*
 * How many bytes value number `index`, which belongs to a %m or %M, needs fetched, and from where.
 */
size_t tap_format_memory_size(const char *format, const union tap_value *values, unsigned index,
			      bool *is_user);

struct tap_histogram_shape {
	int64_t low, high, step; /* a step of 0 means logarithmic */
	uint32_t bucket_count;
};

enum {
	TAP_HISTOGRAM_MAX_BUCKETS = 128,
	TAP_HISTOGRAM_LOG_ZERO = 64
};

/* Ends with an empty line. The unit is data/histogram_text. */
void tap_format_histogram(struct tap_text *out, const struct tap_histogram_shape *shape,
			  const int64_t *buckets);
