// SPDX-License-Identifier: GPL-2.0-or-later
/* --format=json: one object on a line for each print, histogram and loss. */
#include "staprun/output/writer.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
	JSON_FORMAT_VERSION = 1
};

struct json {
	const struct description *description;
	const char *label;
	struct buffer text;
};

/* A byte that is not UTF-8 becomes the character with its number, as in Latin-1. */
static void add_string(struct buffer *out, const char *text, size_t size)
{
	buffer_add_text(out, "\"");
	for (size_t at = 0, length; at < size; at += length ?: 1) {
		uint8_t byte = text[at];
		length = utf8_length(text + at, size - at);
		if (byte == '"' || byte == '\\')
			buffer_add(out, (char[]){ '\\', byte }, 2);
		else if (byte == '\n' || byte == '\t')
			buffer_add_text(out, byte == '\n' ? "\\n" : "\\t");
		else if (byte < ' ' || byte == 0x7f || !length)
			buffer_printf(out, "\\u%04x", byte);
		else
			buffer_add(out, text + at, length);
	}
	buffer_add_text(out, "\"");
}

static void add_member(struct buffer *out, const char *name, const char *text)
{
	buffer_printf(out, ",\"%s\":", name);
	add_string(out, text, strlen(text));
}

/* As the array "args", or as the object "fields". */
static void add_values(struct buffer *out, const struct event *event, bool by_name)
{
	field_name name;
	const char *signature = event->kind == TAP_RECORD_PRINT ? event->format->signature : "";
	buffer_add_text(out, by_name ? ",\"fields\":{" : ",\"args\":[");
	for (size_t i = 0; signature[i]; i++) {
		if (i)
			buffer_add_text(out, ",");
		if (by_name)
			buffer_printf(out, "\"%s\":", format_value_name(event->format, i, name));
		if (tap_conversion_is_string(signature[i]))
			add_string(out, event->values[i].string, event->lengths[i]);
		else if (conversion_is_unsigned(signature[i]))
			buffer_printf(out, "%" PRIu64, (uint64_t)event->values[i].number);
		else
			buffer_printf(out, "%" PRId64, event->values[i].number);
	}
	buffer_add_text(out, by_name ? "}" : "]");
}

static void add_buckets(struct buffer *out, const struct event *event)
{
	const char *separator = "";
	add_member(out, "scale", event->shape.step ? "linear" : "log");
	buffer_add_text(out, ",\"buckets\":[");
	for (unsigned i = 0; i < event->shape.bucket_count; i++) {
		if (!event->buckets[i])
			continue;
		buffer_printf(out, "%s{", separator);
		if (i > 0)
			buffer_printf(out, "\"min\":%" PRId64 ",", event_bucket_floor(event, i));
		if (i + 1 < event->shape.bucket_count)
			buffer_printf(out, "\"max\":%" PRId64 ",",
				      (int64_t)((uint64_t)event_bucket_floor(event, i + 1) - 1));
		buffer_printf(out, "\"count\":%" PRId64 "}", event->buckets[i]);
		separator = ",";
	}
	buffer_add_text(out, "]");
}

static void add_print(struct json *json, const struct event *event, struct buffer *out)
{
	buffer_printf(out, ",\"pid\":%" PRId32 ",\"tid\":%" PRId32, event->origin.pid,
		      event->origin.tid);
	add_member(out, "execname", event->origin.command);
	add_member(out, "probe", event->site ? event->site->point : "");
	json->text.length = 0;
	event_add_text(event, &json->text);
	buffer_add_text(out, ",\"text\":");
	add_string(out, json->text.data, json->text.length);
	if (event->kind == TAP_RECORD_HISTOGRAM)
		add_buckets(out, event);
	else
		add_values(out, event, false);
	if (!json->description->names_events)
		return;
	add_member(out, "event", event_name(event));
	if (event->kind != TAP_RECORD_HISTOGRAM)
		add_values(out, event, true);
}

static void write_event(void *state, const struct event *event, struct buffer *out)
{
	struct json *json = state;
	const struct tap_loss *loss = &event->loss;
	const char *type = event->kind == TAP_RECORD_LOSS	 ? "loss"
			   : event->kind == TAP_RECORD_HISTOGRAM ? "histogram"
								 : "print";
	uint64_t time =
		event->origin.time ? event->origin.time + json->description->clock_offset : 0;
	buffer_printf(out, "{\"version\":%d,\"type\":\"%s\",\"time\":%" PRIu64 ",\"cpu\":%u",
		      JSON_FORMAT_VERSION, type, time, event->cpu);
	if (json->label)
		add_member(out, "label", json->label);
	if (event->kind == TAP_RECORD_LOSS)
		buffer_printf(out,
			      ",\"lines\":%" PRIu64 ",\"prints\":%" PRIu64 ",\"messages\":%" PRIu64,
			      loss->lines, loss->prints, loss->messages);
	else
		add_print(json, event, out);
	buffer_add_text(out, "}\n");
}

static void *begin(const struct description *description, const struct options *options)
{
	struct json *json = allocate(1, sizeof *json);
	*json = (struct json){ .description = description, .label = options->prefix };
	return json;
}

static void end(void *state)
{
	buffer_free(&((struct json *)state)->text);
	free(state);
}

const struct writer json_writer = {
	.whole_prefix = whole_lines, .begin = begin, .end = end, .write = write_event
};
