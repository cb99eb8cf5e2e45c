// SPDX-License-Identifier: GPL-2.0-or-later
/* The formatter, which serves both sprintf in the kernel and staprun's output. */
#pragma once

#include "tap/types.h"

/* Bytes past `capacity` are counted in `length` but not stored. No NUL is added. */
struct tap_text {
	char *data;
	size_t capacity;
	size_t length;
};

/*
 * Appends. There is one value for each directive and each `*`. For %m and %M the value is a
 * `string` that points at the bytes, which the caller has already fetched.
 */
void tap_format(struct tap_text *out, const char *format, const union tap_value *values);

struct tap_histogram_shape {
	int64_t low, high, step; /* a step of 0 means logarithmic */
	uint32_t bucket_count;
};

enum {
	TAP_HISTOGRAM_MAX_BUCKETS = 128,
	TAP_HISTOGRAM_LOG_ZERO = 64
};

void tap_format_histogram(struct tap_text *out, const struct tap_histogram_shape *shape,
			  const int64_t *buckets);
