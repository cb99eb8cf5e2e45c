// SPDX-License-Identifier: GPL-2.0-or-later
/* Decodes records from either byte order, checking every size against the record's. */
#include "staprun/output/event.h"

#include <stdlib.h>

struct cursor {
	const char *at, *end;
	bool big_endian;
};

void event_init(struct event *event, const struct description *description)
{
	*event = (struct event){
		.swaps_bytes = description->big_endian != HOST_IS_BIG_ENDIAN,
		.values = allocate(description->most_values, sizeof *event->values),
		.lengths = allocate(description->most_values, sizeof *event->lengths),
		.templates = allocate(description->format_count + 1, sizeof(struct template *)),
	};
	for (size_t i = 0; i < description->format_count; i++)
		event->templates[i] = template_new(&description->formats[i]);
}

void event_free(struct event *event)
{
	for (size_t i = 0; event->templates && event->templates[i]; i++)
		template_free(event->templates[i]);
	free(event->templates);
	free(event->values);
	free(event->lengths);
}

static inline bool take_number(struct cursor *cursor, int64_t *number)
{
	if (cursor->end - cursor->at < 8)
		return false;
	*number = load64(cursor->at, cursor->big_endian);
	cursor->at += 8;
	return true;
}

static inline bool take_string(struct cursor *cursor, const char **text, size_t *length)
{
	size_t left = cursor->end - cursor->at;
	if (left < 8)
		return false;
	*length = load32(cursor->at, cursor->big_endian);
	*text = cursor->at + 4;
	if (*length >= left || tap_encoded_string_size(*length) > left || (*text)[*length])
		return false;
	cursor->at += tap_encoded_string_size(*length);
	return true;
}

static bool has_all_memory(const struct event *event)
{
	const struct print_format *format = event->format;
	bool is_user;
	for (unsigned i = 0; i < format->value_count; i++)
		if (tap_conversion_is_memory(format->signature[i]) &&
		    event->lengths[i] !=
			    tap_format_memory_size(format->text, event->values, i, &is_user))
			return false;
	return true;
}

/* The cursor is a copy, which the compiler can keep in registers. */
static inline bool decode_values(struct event *event, struct cursor cursor)
{
	union tap_value *value = event->values;
	size_t *length = event->lengths;
	for (const char *conversion = event->format->signature; *conversion;
	     conversion++, value++, length++)
		if (tap_conversion_is_string(*conversion)
			    ? !take_string(&cursor, &value->string, length)
			    : !take_number(&cursor, &value->number))
			return false;
	return cursor.at == cursor.end;
}

static bool decode_print(struct event *event, const struct description *description, uint32_t index,
			 const char *data, size_t size)
{
	if (index >= description->format_count)
		return false;
	event->kind = TAP_RECORD_PRINT;
	event->format = &description->formats[index];
	event->template = event->templates[index];
	/* Compiled twice, so that the usual case tests no byte order. */
	bool good = description->big_endian
			    ? decode_values(event, (struct cursor){ data, data + size, true })
			    : decode_values(event, (struct cursor){ data, data + size, false });
	return good && (!event->format->reads_memory || has_all_memory(event));
}

static bool decode_histogram(struct event *event, struct cursor *cursor)
{
	struct tap_histogram_shape *shape = &event->shape;
	if (!take_number(cursor, &shape->low) || !take_number(cursor, &shape->high) ||
	    !take_number(cursor, &shape->step))
		return false;
	shape->bucket_count = 0;
	while (shape->bucket_count < TAP_HISTOGRAM_MAX_BUCKETS &&
	       take_number(cursor, &event->buckets[shape->bucket_count]))
		shape->bucket_count++;
	return shape->step ? shape->step > 0 && shape->bucket_count >= 3
			   : shape->bucket_count == TAP_HISTOGRAM_MAX_BUCKETS;
}

#define FIELD_AT(cursor, type, field) (cursor)->at + offsetof(type, field), (cursor)->big_endian

static bool decode_origin(struct event *event, const struct description *description,
			  struct cursor *cursor)
{
	struct tap_origin *origin = &event->origin;
	if (cursor->end - cursor->at != sizeof *origin)
		return false;
	/* A handler may read the clock before another, yet take its place in the order after it. */
	uint64_t time = load64(FIELD_AT(cursor, struct tap_origin, time));
	if (time > origin->time)
		origin->time = time;
	origin->pid = load32(FIELD_AT(cursor, struct tap_origin, pid));
	origin->tid = load32(FIELD_AT(cursor, struct tap_origin, tid));
	origin->site = load32(FIELD_AT(cursor, struct tap_origin, site));
	memcpy(origin->command, cursor->at + offsetof(struct tap_origin, command),
	       sizeof origin->command - 1);
	cursor->at = cursor->end;
	event->site =
		origin->site < description->site_count ? &description->sites[origin->site] : NULL;
	return true;
}

static bool decode_loss(struct tap_loss *loss, struct cursor *cursor)
{
	return take_number(cursor, (int64_t *)&loss->lines) &&
	       take_number(cursor, (int64_t *)&loss->prints) &&
	       take_number(cursor, (int64_t *)&loss->messages);
}

bool event_decode(struct event *event, const struct description *description, uint32_t kind,
		  const char *data, size_t size)
{
	struct cursor cursor = { data, data + size, description->big_endian };
	bool good;
	if (kind >= TAP_RECORD_PRINT)
		return decode_print(event, description, kind - TAP_RECORD_PRINT, data, size);
	event->kind = kind;
	if (kind == TAP_RECORD_ORIGIN)
		good = decode_origin(event, description, &cursor);
	else if (kind == TAP_RECORD_LOSS)
		good = decode_loss(&event->loss, &cursor);
	else if (kind == TAP_RECORD_HISTOGRAM)
		good = decode_histogram(event, &cursor);
	else
		good = kind <= TAP_RECORD_SWITCH_FILE &&
		       take_string(&cursor, &event->text, &event->length);
	return good && cursor.at == cursor.end;
}

static __attribute__((noinline)) void add_histogram(const struct event *event, struct buffer *out)
{
	struct tap_text text = { .length = 256 };
	do {
		text = (struct tap_text){ .data = buffer_room(out, text.length) };
		text.capacity = out->capacity - out->length;
		tap_format_histogram(&text, &event->shape, event->buckets);
	} while (text.length > text.capacity);
	out->length += text.length;
}

void event_add_text(const struct event *event, struct buffer *out)
{
	if (event->kind == TAP_RECORD_PRINT)
		template_fill(event->template, event->values, event->lengths, event->swaps_bytes,
			      out);
	else if (event->kind == TAP_RECORD_TEXT)
		buffer_add(out, event->text, event->length);
	else
		add_histogram(event, out);
}

int64_t event_bucket_floor(const struct event *event, unsigned bucket)
{
	const struct tap_histogram_shape *shape = &event->shape;
	if (bucket == 0)
		return INT64_MIN;
	if (shape->step)
		return (uint64_t)shape->low + (uint64_t)shape->step * (bucket - 1);
	if (bucket > TAP_HISTOGRAM_LOG_ZERO)
		return (int64_t)1 << (bucket - TAP_HISTOGRAM_LOG_ZERO - 1);
	/* The bucket labelled -4 counts from -7, as that labelled 4 counts up to 7. */
	return 1 - ((uint64_t)1 << (TAP_HISTOGRAM_LOG_ZERO - bucket));
}
