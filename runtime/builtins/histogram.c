// SPDX-License-Identifier: GPL-2.0-or-later
/* Prints a histogram as its buckets. It is drawn here only to count its lines. */
// needs: data/histogram_text
#include "tap/context.h"
#include "tap/protocol.h"

void tap_print_histogram(struct tap_context *c, const struct tap_histogram_shape *shape,
			 const int64_t *buckets)
{
	const int64_t fields[TAP_HISTOGRAM_FIELDS] = { shape->low, shape->high, shape->step };
	size_t size = shape->bucket_count * sizeof(*buckets);
	struct tap_text nowhere = {};
	char *to;

	tap_format_histogram(&nowhere, shape, buckets);
	to = tap_print_record(c, TAP_RECORD_HISTOGRAM, sizeof(fields) + size,
			      nowhere.unstored_newlines);
	if (to) {
		__builtin_memcpy(to, fields, sizeof(fields));
		__builtin_memcpy(to + sizeof(fields), buckets, size);
	}
}
