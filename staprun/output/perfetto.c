// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * --format=perfetto: Perfetto's native trace, with a track for each thread. A handler's first print
 * begins a slice in an entry probe and ends it in the matching return probe; other prints are
 * instants.
 */
#include "staprun/output/protobuf.h"
#include "staprun/output/slices.h"
#include "staprun/output/writer.h"

#include <stdio.h>
#include <stdlib.h>

/* Field numbers, from Perfetto's published schema. */
enum {
	TRACE_PACKET = 1
};
enum {
	PACKET_TIMESTAMP = 8,
	PACKET_SEQUENCE = 10,
	PACKET_EVENT = 11,
	PACKET_TRACK = 60
};
enum {
	TRACK_UUID = 1,
	TRACK_NAME = 2,
	TRACK_PROCESS = 3,
	TRACK_THREAD = 4
};
enum {
	PROCESS_PID = 1,
	PROCESS_NAME = 6
};
enum {
	THREAD_PID = 1,
	THREAD_TID = 2,
	THREAD_NAME = 5
};
enum {
	EVENT_ANNOTATION = 4,
	EVENT_TYPE = 9,
	EVENT_TRACK = 11,
	EVENT_CATEGORY = 22,
	EVENT_NAME = 23
};
enum {
	ANNOTATION_UNSIGNED = 3,
	ANNOTATION_SIGNED = 4,
	ANNOTATION_STRING = 6,
	ANNOTATION_NAME = 10
};

enum event_type {
	SLICE_BEGIN = 1,
	SLICE_END,
	INSTANT
};

/* A track's identifier is one of these above a 32-bit number. */
enum track_kind {
	THREAD_TRACK = 1,
	PROCESS_TRACK,
	IDLE_TRACK,
	LOSS_TRACK
};

static const char category[] = "tap.v1"; /* carries the version of this layout */

struct perfetto {
	struct slices slices;
	struct buffer text;
	bool has_loss_track;
};

static uint64_t track_id(enum track_kind kind, uint32_t number)
{
	return (uint64_t)kind << 32 | number;
}

static void add_text(struct buffer *out, unsigned field, const char *text, size_t size)
{
	size_t place = protobuf_open(out, field);
	add_as_utf8(out, text, size);
	protobuf_close(out, place);
}

static void add_string(struct buffer *out, unsigned field, const char *text)
{
	add_text(out, field, text, strlen(text));
}

struct packet {
	size_t whole, contents;
};

static struct packet open_packet(struct buffer *out, unsigned field, uint64_t time)
{
	struct packet packet = { .whole = protobuf_open(out, TRACE_PACKET) };
	protobuf_add_number(out, PACKET_SEQUENCE, 1);
	if (field == PACKET_EVENT)
		protobuf_add_number(out, PACKET_TIMESTAMP, time);
	packet.contents = protobuf_open(out, field);
	return packet;
}

static void close_packet(struct buffer *out, struct packet packet)
{
	protobuf_close(out, packet.contents);
	protobuf_close(out, packet.whole);
}

static void declare_named_track(struct buffer *out, uint64_t id, const char *name)
{
	struct packet packet = open_packet(out, PACKET_TRACK, 0);
	protobuf_add_number(out, TRACK_UUID, id);
	add_string(out, TRACK_NAME, name);
	close_packet(out, packet);
}

static void declare_task(struct buffer *out, const struct tap_origin *origin, bool is_process)
{
	struct packet packet = open_packet(out, PACKET_TRACK, 0);
	protobuf_add_number(out, TRACK_UUID,
			    track_id(is_process ? PROCESS_TRACK : THREAD_TRACK, origin->tid));
	size_t place = protobuf_open(out, is_process ? TRACK_PROCESS : TRACK_THREAD);
	protobuf_add_number(out, is_process ? PROCESS_PID : THREAD_PID, origin->pid);
	if (!is_process)
		protobuf_add_number(out, THREAD_TID, origin->tid);
	add_string(out, is_process ? PROCESS_NAME : THREAD_NAME, origin->command);
	protobuf_close(out, place);
	close_packet(out, packet);
}

/* Declares the thread's track when it is new or has a new name. Every idle task has the ID 0. */
static struct thread *find_thread(struct perfetto *perfetto, const struct event *event,
				  struct buffer *out)
{
	const struct tap_origin *origin = &event->origin;
	uint64_t id = origin->tid ? track_id(THREAD_TRACK, origin->tid)
				  : track_id(IDLE_TRACK, event->cpu);
	struct thread *thread = slices_thread(&perfetto->slices, id);
	if (thread->pid == origin->pid && !strcmp(thread->name, origin->command))
		return thread;
	thread->pid = origin->pid;
	snprintf(thread->name, sizeof thread->name, "%s", origin->command);
	if (origin->tid && origin->tid == origin->pid)
		declare_task(out, origin, true);
	if (origin->tid)
		declare_task(out, origin, false);
	else
		declare_named_track(out, id, origin->command);
	return thread;
}

static struct packet open_event(struct buffer *out, const struct event *event, enum event_type type,
				uint64_t track)
{
	struct packet packet = open_packet(out, PACKET_EVENT, event->origin.time);
	protobuf_add_number(out, EVENT_TYPE, type);
	protobuf_add_number(out, EVENT_TRACK, track);
	if (type != SLICE_END)
		add_string(out, EVENT_CATEGORY, category);
	return packet;
}

/* The annotations of a slice's two ends are shown together, so their names must differ. */
static size_t open_annotation(struct buffer *out, enum event_type type, const char *name)
{
	char full[64];
	size_t place = protobuf_open(out, EVENT_ANNOTATION);
	snprintf(full, sizeof full, "%s%s", type == SLICE_END ? "return_" : "", name);
	add_string(out, ANNOTATION_NAME, full);
	return place;
}

static void annotate_text(struct buffer *out, enum event_type type, const char *name,
			  const char *text, size_t size)
{
	size_t place = open_annotation(out, type, name);
	add_text(out, ANNOTATION_STRING, text, size);
	protobuf_close(out, place);
}

static void annotate_number(struct buffer *out, enum event_type type, const char *name,
			    unsigned field, uint64_t number)
{
	size_t place = open_annotation(out, type, name);
	protobuf_add_number(out, field, number);
	protobuf_close(out, place);
}

static void annotate(struct buffer *out, enum event_type type, const struct event *event,
		     const struct buffer *text)
{
	annotate_text(out, type, "text", text->data, text->length);
	if (event->site)
		annotate_text(out, type, "probe", event->site->point, strlen(event->site->point));
	annotate_number(out, type, "cpu", ANNOTATION_UNSIGNED, event->cpu);
	for (size_t i = 0; event->kind == TAP_RECORD_PRINT && i < event->format->value_count; i++) {
		char conversion = event->format->signature[i];
		field_name name;
		format_value_name(event->format, i, name);
		if (tap_conversion_is_string(conversion))
			annotate_text(out, type, name, event->values[i].string, event->lengths[i]);
		else
			annotate_number(out, type, name,
					conversion_is_unsigned(conversion) ? ANNOTATION_UNSIGNED
									   : ANNOTATION_SIGNED,
					event->values[i].number);
	}
}

static void add_name(struct buffer *out, enum event_type type, const struct event *event,
		     struct buffer *text)
{
	enum {
		LONGEST = 80
	};
	const char *line = buffer_text(text);
	size_t length = strcspn(line, "\n");
	if (type == SLICE_BEGIN && *event->site->function)
		add_string(out, EVENT_NAME, event->site->function);
	else if (length || !event->site)
		add_text(out, EVENT_NAME, line, length < LONGEST ? length : LONGEST);
	else
		add_string(out, EVENT_NAME, event->site->name);
}

static enum event_type classify(struct perfetto *perfetto, const struct event *event,
				struct thread *thread, struct buffer *out)
{
	if (!event->site || !event->is_first)
		return INSTANT;
	struct site_pairing site = perfetto->slices.sites[event->origin.site];
	if (site.role == SITE_ENTRY)
		return slices_enter(thread, site.call) ? SLICE_BEGIN : INSTANT;
	unsigned ending = site.role == SITE_RETURN ? slices_leave(thread, site.call) : 0;
	for (unsigned i = 1; i < ending; i++)
		close_packet(out, open_event(out, event, SLICE_END, thread->key));
	return ending ? SLICE_END : INSTANT;
}

static void write_loss(struct perfetto *perfetto, const struct event *event, struct buffer *out)
{
	if (!perfetto->has_loss_track)
		declare_named_track(out, track_id(LOSS_TRACK, 0), "Lost output");
	perfetto->has_loss_track = true;
	struct packet packet = open_event(out, event, INSTANT, track_id(LOSS_TRACK, 0));
	add_string(out, EVENT_NAME, "loss");
	annotate_number(out, INSTANT, "lines", ANNOTATION_UNSIGNED, event->loss.lines);
	annotate_number(out, INSTANT, "prints", ANNOTATION_UNSIGNED, event->loss.prints);
	close_packet(out, packet);
}

static void write_event(void *state, const struct event *event, struct buffer *out)
{
	struct perfetto *perfetto = state;
	if (event->kind == TAP_RECORD_LOSS) {
		write_loss(perfetto, event, out);
		return;
	}
	struct thread *thread = find_thread(perfetto, event, out);
	enum event_type type = classify(perfetto, event, thread, out);
	perfetto->text.length = 0;
	event_add_text(event, &perfetto->text);
	struct packet packet = open_event(out, event, type, thread->key);
	if (type != SLICE_END)
		add_name(out, type, event, &perfetto->text);
	annotate(out, type, event, &perfetto->text);
	close_packet(out, packet);
}

static void *begin(const struct description *description, const struct options *options)
{
	struct perfetto *perfetto = allocate(1, sizeof *perfetto);
	(void)options;
	slices_init(&perfetto->slices, description);
	return perfetto;
}

static void end(void *state)
{
	struct perfetto *perfetto = state;
	slices_free(&perfetto->slices);
	buffer_free(&perfetto->text);
	free(perfetto);
}

const struct writer perfetto_writer = {
	.whole_prefix = protobuf_whole_fields, .begin = begin, .end = end, .write = write_event
};
