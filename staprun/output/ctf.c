// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * --format=ctf: a Common Trace Format 1.8 directory. There is one stream, so readers see the events
 * in the order of the text output. Its packets are small and written whole, so a trace that is cut
 * short still opens.
 *
 * With --named-events there is a class for each probe and format that meet. A wildcard may have
 * thousands of probes, so each class is added to the metadata when its first event comes.
 */
#include "staprun/output/writer.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#define CTF_MAGIC 0xc1fc1fc1u

enum {
	CTF_FORMAT_VERSION = 1,
	PACKET_HEADER_SIZE = 4 + 5 * 8,
	PACKET_SIZE_OFFSET = 4 + 3 * 8,
	PACKET_TARGET_SIZE = 4096,
	NANOSECONDS = 1000000000,
};

enum {
	ID_TEXT,
	ID_HISTOGRAM,
	ID_FIRST_PRINT
};

struct ctf {
	const struct description *description;
	struct output metadata;
	uint32_t **named_ids; /* by site, and then by plain id; 0 until declared */
	uint32_t next_id;
	struct buffer events, text;
	uint64_t first_time, last_time;
	uint64_t discarded, discarded_so_far;
	bool has_packets;
};

static const char declarations[] =
	"typealias integer { size = 8; align = 8; signed = false; base = 16; } := byte_t;\n"
	"typealias integer { size = 32; align = 8; signed = false; } := u32_t;\n"
	"typealias integer { size = 32; align = 8; signed = true; } := s32_t;\n"
	"typealias integer { size = 64; align = 8; signed = false; } := u64_t;\n"
	"typealias integer { size = 64; align = 8; signed = true; } := s64_t;\n"
	"typealias integer { size = 64; align = 8; signed = false; base = 16; } := x64_t;\n"
	"typealias integer { size = 64; align = 8; signed = false; map = clock.monotonic.value; } := time_t;\n\n"
	"trace {\n"
	"\tmajor = 1;\n\tminor = 8;\n\tbyte_order = le;\n"
	"\tpacket.header := struct { u32_t magic; };\n"
	"};\n\n"
	"stream {\n"
	"\tpacket.context := struct {\n"
	"\t\ttime_t timestamp_begin; time_t timestamp_end;\n"
	"\t\tu64_t content_size; u64_t packet_size; u64_t events_discarded;\n"
	"\t};\n"
	"\tevent.header := struct { u32_t id; time_t timestamp; };\n"
	"\tevent.context := struct { u32_t cpu; s32_t pid; s32_t tid; string execname; string probe; };\n"
	"};\n\n";

/* Readers drop a leading underscore, with which a script's name can be no keyword. */
static void declare_values(struct buffer *out, const struct print_format *format)
{
	const char *lead = format->names ? "_" : "";
	for (size_t i = 0; i < format->value_count; i++) {
		char conversion = format->signature[i];
		const char *type = conversion == 's'			? "string"
				   : strchr("pxX", conversion)		? "x64_t"
				   : conversion_is_unsigned(conversion) ? "u64_t"
									: "s64_t";
		field_name name;
		format_value_name(format, i, name);
		if (tap_conversion_is_memory(conversion))
			buffer_printf(out, " u32_t length%zu; byte_t %s%s[length%zu];", i + 1, lead,
				      name, i + 1);
		else
			buffer_printf(out, " %s %s%s;", type, lead, name);
	}
}

/* Gives the next id to a class with the fields of the plain class `kind`. */
static uint32_t declare_class(struct ctf *ctf, const char *name, uint32_t kind)
{
	struct buffer *out = &ctf->metadata.buffer;
	buffer_add_text(out, "event { name = ");
	buffer_add_quoted(out, name);
	buffer_printf(out, "; id = %" PRIu32 "; fields := struct { string text;", ctf->next_id);
	if (kind == ID_HISTOGRAM)
		buffer_add_text(
			out, " u32_t length; struct { s64_t min; s64_t count; } buckets[length];");
	else if (kind != ID_TEXT)
		declare_values(out, &ctf->description->formats[kind - ID_FIRST_PRINT]);
	buffer_add_text(out, " }; };\n");
	return ctf->next_id++;
}

static uint32_t class_of(struct ctf *ctf, const struct event *event)
{
	const struct description *description = ctf->description;
	uint32_t kind = event->kind == TAP_RECORD_TEXT ? ID_TEXT : ID_HISTOGRAM;
	if (event->kind == TAP_RECORD_PRINT)
		kind = ID_FIRST_PRINT + (event->format - description->formats);
	if (!description->names_events || !event->site)
		return kind;
	uint32_t **ids = &ctf->named_ids[event->site - description->sites];
	if (!*ids)
		*ids = allocate(ID_FIRST_PRINT + description->format_count, sizeof **ids);
	/* An event of a class that could not be written would spoil the whole trace. */
	if (!(*ids)[kind]) {
		uint32_t id = declare_class(ctf, event_name(event), kind);
		(*ids)[kind] = output_flush(&ctf->metadata) ? id : kind;
	}
	return (*ids)[kind];
}

/* Not whole_lines itself, by which an output is known for text that may go on in a new file. */
static size_t whole_declarations(const char *data, size_t size)
{
	return whole_lines(data, size);
}

static bool start_metadata(struct ctf *ctf, const char *directory)
{
	const struct description *description = ctf->description;
	struct output *file = &ctf->metadata;
	uint64_t offset = description->clock_offset > 0 ? description->clock_offset : 0;
	*file = (struct output){ .pattern = directory, .whole_prefix = whole_declarations };
	buffer_add_text(&file->suffix, "/metadata");
	buffer_printf(&file->buffer,
		      "/* CTF 1.8 */\n\n"
		      "env {\n\ttracer_name = \"tap\";\n\ttap_format_version = %d;\n",
		      CTF_FORMAT_VERSION);
	if (description->names_events)
		buffer_printf(&file->buffer, "\ttap_named_events_version = %d;\n",
			      TAP_FIELD_NAMES_VERSION);
	buffer_printf(&file->buffer,
		      "};\n\nclock {\n\tname = monotonic;\n\tfreq = %d;\n\toffset_s = %" PRIu64
		      ";\n\toffset = %" PRIu64 ";\n\tabsolute = true;\n};\n\n",
		      NANOSECONDS, offset / NANOSECONDS, offset % NANOSECONDS);
	buffer_add_text(&file->buffer, declarations);
	declare_class(ctf, "text", ID_TEXT);
	declare_class(ctf, "histogram", ID_HISTOGRAM);
	for (size_t i = 0; i < description->format_count; i++) {
		char name[32];
		snprintf(name, sizeof name, "print_%zu", i);
		declare_class(ctf, name, ID_FIRST_PRINT + i);
	}
	return output_open(file) && output_flush(file);
}

static void end(void *state)
{
	struct ctf *ctf = state;
	output_close(&ctf->metadata);
	for (size_t i = 0; i < ctf->description->site_count; i++)
		free(ctf->named_ids[i]);
	free(ctf->named_ids);
	buffer_free(&ctf->events);
	buffer_free(&ctf->text);
	free(ctf);
}

static void *begin(const struct description *description, const struct options *options)
{
	struct ctf *ctf = allocate(1, sizeof *ctf);
	ctf->description = description;
	ctf->named_ids = allocate(description->site_count, sizeof *ctf->named_ids);
	if (start_metadata(ctf, options->output))
		return ctf;
	end(ctf);
	return NULL;
}

static void add_packet(struct buffer *out, uint64_t first_time, uint64_t last_time,
		       uint64_t discarded, const struct buffer *events)
{
	uint64_t bits = 8 * ((uint64_t)PACKET_HEADER_SIZE + events->length);
	const uint64_t context[] = { first_time, last_time, bits, bits, discarded };
	bytes_add_little_endian(out, CTF_MAGIC, 4);
	for (size_t i = 0; i < ARRAY_LENGTH(context); i++)
		bytes_add_little_endian(out, context[i], 8);
	buffer_add(out, events->data, events->length);
}

static void seal(void *state, struct buffer *out)
{
	struct ctf *ctf = state;
	if (!ctf->events.length && ctf->discarded == ctf->discarded_so_far)
		return;
	uint64_t first_time = ctf->events.length ? ctf->first_time : ctf->last_time;
	/* Readers count discards as the difference between two packets. */
	if (!ctf->has_packets && ctf->discarded)
		add_packet(out, first_time, first_time, 0, &(struct buffer){ 0 });
	add_packet(out, first_time, ctf->last_time, ctf->discarded, &ctf->events);
	ctf->has_packets = true;
	ctf->discarded_so_far = ctf->discarded;
	ctf->events.length = 0;
}

static void add_string(struct buffer *out, const char *text, size_t size)
{
	add_as_utf8(out, text, size);
	buffer_add(out, "", 1);
}

static void add_arguments(struct buffer *out, const struct event *event)
{
	for (size_t i = 0; i < event->format->value_count; i++) {
		char conversion = event->format->signature[i];
		if (tap_conversion_is_memory(conversion)) {
			bytes_add_little_endian(out, event->lengths[i], 4);
			buffer_add(out, event->values[i].string, event->lengths[i]);
		} else if (conversion == 's') {
			add_string(out, event->values[i].string, event->lengths[i]);
		} else {
			bytes_add_little_endian(out, event->values[i].number, 8);
		}
	}
}

static void add_buckets(struct buffer *out, const struct event *event)
{
	unsigned used = 0;
	for (unsigned i = 0; i < event->shape.bucket_count; i++)
		used += event->buckets[i] != 0;
	bytes_add_little_endian(out, used, 4);
	for (unsigned i = 0; i < event->shape.bucket_count; i++) {
		if (event->buckets[i]) {
			bytes_add_little_endian(out, event_bucket_floor(event, i), 8);
			bytes_add_little_endian(out, event->buckets[i], 8);
		}
	}
}

static void add_event(struct ctf *ctf, const struct event *event)
{
	struct buffer *out = &ctf->events;
	const char *probe = event->site ? event->site->point : "";
	bytes_add_little_endian(out, class_of(ctf, event), 4);
	bytes_add_little_endian(out, event->origin.time, 8);
	bytes_add_little_endian(out, event->cpu, 4);
	bytes_add_little_endian(out, event->origin.pid, 4);
	bytes_add_little_endian(out, event->origin.tid, 4);
	add_string(out, event->origin.command, strlen(event->origin.command));
	add_string(out, probe, strlen(probe));
	ctf->text.length = 0;
	event_add_text(event, &ctf->text);
	add_string(out, ctf->text.data, ctf->text.length);
	if (event->kind == TAP_RECORD_PRINT)
		add_arguments(out, event);
	else if (event->kind == TAP_RECORD_HISTOGRAM)
		add_buckets(out, event);
}

static void write_event(void *state, const struct event *event, struct buffer *out)
{
	struct ctf *ctf = state;
	if (event->kind == TAP_RECORD_LOSS) {
		seal(ctf, out);
		ctf->discarded += event->loss.prints;
		return;
	}
	if (!ctf->events.length)
		ctf->first_time = event->origin.time;
	ctf->last_time = event->origin.time;
	add_event(ctf, event);
	if (ctf->events.length >= PACKET_TARGET_SIZE)
		seal(ctf, out);
}

static size_t whole_packets(const char *data, size_t size)
{
	size_t whole = 0;
	while (size - whole >= PACKET_HEADER_SIZE) {
		uint64_t packet = load64(data + whole + PACKET_SIZE_OFFSET, false) / 8;
		if (packet > size - whole)
			break;
		whole += packet;
	}
	return whole;
}

const struct writer ctf_writer = {
	.file_name = "stream",
	.whole_prefix = whole_packets,
	.begin = begin,
	.end = end,
	.write = write_event,
	.seal = seal,
};
