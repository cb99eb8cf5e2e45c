// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * --format=ctf: a Common Trace Format 1.8 directory. There is one stream, so readers see the events
 * in the order of the text output. Its packets are small and written whole, so a trace that is cut
 * short still opens.
 */
#include "staprun/output/writer.h"

#include <inttypes.h>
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
	"};\n\n"
	"event { name = \"text\"; id = 0; fields := struct { string text; }; };\n"
	"event { name = \"histogram\"; id = 1; fields := struct {\n"
	"\tstring text; u32_t length; struct { s64_t min; s64_t count; } buckets[length];\n"
	"}; };\n";

static void declare_print(struct buffer *out, size_t index, const char *signature)
{
	buffer_printf(out,
		      "event { name = \"print_%zu\"; id = %zu; fields := struct {\n\tstring text;",
		      index, ID_FIRST_PRINT + index);
	for (size_t i = 1; *signature; signature++, i++) {
		const char *number = strchr("pxX", *signature)		  ? "x64_t"
				     : conversion_is_unsigned(*signature) ? "u64_t"
									  : "s64_t";
		if (tap_conversion_is_memory(*signature))
			buffer_printf(out, " u32_t length%zu; byte_t arg%zu[length%zu];", i, i, i);
		else
			buffer_printf(out, " %s arg%zu;", *signature == 's' ? "string" : number, i);
	}
	buffer_add_text(out, "\n}; };\n");
}

static bool write_metadata(const struct description *description, const char *directory)
{
	struct output file = { .pattern = directory, .whole_prefix = whole_lines };
	uint64_t offset = description->clock_offset > 0 ? description->clock_offset : 0;
	buffer_add_text(&file.suffix, "/metadata");
	buffer_printf(&file.buffer,
		      "/* CTF 1.8 */\n\n"
		      "env {\n\ttracer_name = \"tap\";\n\ttap_format_version = %d;\n};\n\n"
		      "clock {\n\tname = monotonic;\n\tfreq = %d;\n\toffset_s = %" PRIu64
		      ";\n\toffset = %" PRIu64 ";\n\tabsolute = true;\n};\n\n",
		      CTF_FORMAT_VERSION, NANOSECONDS, offset / NANOSECONDS, offset % NANOSECONDS);
	buffer_add_text(&file.buffer, declarations);
	for (size_t i = 0; i < description->format_count; i++)
		declare_print(&file.buffer, i, description->formats[i].signature);
	output_open(&file);
	return output_close(&file);
}

static void *begin(const struct description *description, const struct options *options)
{
	if (!write_metadata(description, options->output))
		return NULL;
	struct ctf *ctf = allocate(1, sizeof *ctf);
	ctf->description = description;
	return ctf;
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
	uint32_t id = event->kind == TAP_RECORD_TEXT ? ID_TEXT : ID_HISTOGRAM;
	if (event->kind == TAP_RECORD_PRINT)
		id = ID_FIRST_PRINT + (event->format - ctf->description->formats);
	bytes_add_little_endian(out, id, 4);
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

static void end(void *state)
{
	struct ctf *ctf = state;
	buffer_free(&ctf->events);
	buffer_free(&ctf->text);
	free(ctf);
}

const struct writer ctf_writer = {
	.file_name = "stream",
	.whole_prefix = whole_packets,
	.begin = begin,
	.end = end,
	.write = write_event,
	.seal = seal,
};
