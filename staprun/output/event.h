// SPDX-License-Identifier: GPL-2.0-or-later
/* Records, decoded and checked. */
#pragma once

#include "staprun/base/description.h"
#include "staprun/output/template.h"
#include "tap/protocol.h"

struct event {
	enum tap_record_kind kind; /* TAP_RECORD_PRINT whatever the format */

	/*
	 * These stay for a whole batch. The origin is zeros, and the site NULL, if there is none.
	 */
	unsigned cpu;
	struct tap_origin origin; /* its time never runs backwards */
	const struct probe_site *site;
	bool is_first; /* among its handler's prints */

	const struct print_format *format;
	bool swaps_bytes; /* so that %b writes in the target's order */
	union tap_value *values;
	const struct template *template; /* of the format */
	size_t *lengths; /* of the values that are strings */

	const char *text; /* of text and messages */
	size_t length;

	struct tap_histogram_shape shape;
	int64_t buckets[TAP_HISTOGRAM_MAX_BUCKETS];

	struct tap_loss loss;

	struct template **templates; /* by format, up to a NULL */
};

void event_init(struct event *event, const struct description *description);
void event_free(struct event *event);

/* Returns false if the record is damaged. The event points into `data`. */
bool event_decode(struct event *event, const struct description *description, uint32_t kind,
		  const char *data, size_t size);

/* What --named-events calls it: its probe point as the script wrote it. */
static inline const char *event_name(const struct event *event)
{
	return !event->site ? "" : *event->site->name ? event->site->name : event->site->point;
}

/* Adds what a print, a text or a histogram prints. */
void event_add_text(const struct event *event, struct buffer *out);

/* The lowest value that a bucket counts; INT64_MIN for the first. */
int64_t event_bucket_floor(const struct event *event, unsigned bucket);
