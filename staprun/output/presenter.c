// SPDX-License-Identifier: GPL-2.0-or-later
/* Walks batches, hands their records to a writer, and keeps the count of what was lost. */
#include "staprun/output/presenter.h"

#include "staprun/base/report.h"
#include "staprun/process/daemon.h"
#include "staprun/process/keyboard.h"
#include "staprun/process/signals.h"

#include <errno.h>
#include <inttypes.h>
#include <search.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
	MOST_CPUS = UINT16_MAX + 1,
	MOST_REMEMBERED_WARNINGS = 4096,
};

static void write_text(void *state, const struct event *event, struct buffer *out)
{
	(void)state;
	if (event->kind != TAP_RECORD_LOSS)
		event_add_text(event, out);
}

const struct writer text_writer = { .whole_prefix = whole_lines, .write = write_text };

static const struct writer *const writers[] = {
	[OUTPUT_TEXT] = &text_writer,
	[OUTPUT_JSON] = &json_writer,
	[OUTPUT_CTF] = &ctf_writer,
	[OUTPUT_PERFETTO] = &perfetto_writer,
	[OUTPUT_FLAME_GRAPH] = &flame_graph_writer,
};

static bool make_directory(const char *pattern)
{
	struct buffer path = { 0 };
	output_expand_name(&path, pattern);
	bool made = !mkdir(buffer_text(&path), 0777) || errno == EEXIST ||
		    report_error("cannot create the directory %s: %s", path.data, strerror(errno));
	buffer_free(&path);
	return made;
}

/* An output that cannot be opened swallows what is written to it. */
static struct output *open_output(struct presenter *presenter, unsigned cpu)
{
	const struct options *options = presenter->options;
	struct output *output = allocate(1, sizeof *output);
	*output = (struct output){
		.pattern = options->output,
		.size_limit = options->file_size_limit,
		.count_limit = options->file_count_limit,
		.whole_prefix = presenter->writer->whole_prefix,
		.prefix = presenter->writer == &text_writer ? options->prefix : NULL,
	};
	if (presenter->writer->file_name)
		buffer_printf(&output->suffix, "/%s", presenter->writer->file_name);
	if (options->bulk) {
		output->pattern = options->output ?: "stpd";
		buffer_printf(&output->suffix,
			      options->output && !options->daemon ? "_%u" : "_cpu%u", cpu);
	}
	presenter->is_closed |= !output_open(output);
	presenter->outputs[cpu] = output;
	if (cpu >= presenter->output_count)
		presenter->output_count = cpu + 1;
	return output;
}

bool presenter_open(struct presenter *presenter, const struct options *options)
{
	*presenter = (struct presenter){ .options = options, .writer = writers[options->format] };
	for (int i = 0; i < 2; i++)
		presenter->relayed[i] = (struct output){ .fd = STDOUT_FILENO + i,
							 .whole_prefix = whole_lines,
							 .prefix = options->prefix };
	presenter->outputs = allocate(options->bulk ? MOST_CPUS : 1, sizeof *presenter->outputs);
	if (options->action == ACTION_LOAD)
		presenter->writer = &text_writer; /* for what precedes an error */
	if ((!presenter->writer->file_name || make_directory(options->output)) &&
	    !open_output(presenter, 0)->is_closed)
		return true;
	presenter_close(presenter);
	return false;
}

static void flush(struct presenter *presenter)
{
	for (size_t i = 0; i < presenter->output_count; i++) {
		struct output *output = presenter->outputs[i];
		if (output && presenter->state && presenter->writer->seal)
			presenter->writer->seal(presenter->state, &output->buffer);
		if (output && !output_flush(output))
			presenter->is_closed = true;
	}
}

static void note_loss(struct presenter *presenter, const struct tap_loss *loss)
{
	presenter->loss.lines += loss->lines;
	presenter->loss.prints += loss->prints;
	presenter->loss.messages += loss->messages;
}

static int compare_text(const void *left, const void *right)
{
	return strcmp(left, right);
}

/* A warning in a busy probe would otherwise bury everything else. */
static bool is_repeated_warning(struct presenter *presenter, const struct event *event)
{
	if (event->kind != TAP_RECORD_WARNING || presenter->options->verbose)
		return false;
	if (tfind(event->text, &presenter->warnings, compare_text))
		return ++presenter->repeated_warnings;
	if (presenter->warning_count++ < MOST_REMEMBERED_WARNINGS)
		tsearch(strcpy(allocate(event->length + 1, 1), event->text), &presenter->warnings,
			compare_text);
	return false;
}

static void present_event(struct presenter *presenter, struct output *output)
{
	struct event *event = &presenter->event;
	switch (event->kind) {
	case TAP_RECORD_ORIGIN:
	case TAP_RECORD_SYSTEM:
		break;
	case TAP_RECORD_ERROR:
	case TAP_RECORD_WARNING:
	case TAP_RECORD_NOTE:
		if (is_repeated_warning(presenter, event))
			break;
		flush(presenter);
		report_text(REPORT_ERROR + (event->kind - TAP_RECORD_ERROR), event->text);
		break;
	case TAP_RECORD_SWITCH_FILE:
		flush(presenter);
		request_switch();
		break;
	case TAP_RECORD_LOSS:
		note_loss(presenter, &event->loss);
		presenter->writer->write(presenter->state, event, &output->buffer);
		break;
	default:
		presenter->writer->write(presenter->state, event, &output->buffer);
		event->is_first = false;
	}
}

static bool present_records(struct presenter *presenter, struct output *output, const char *at,
			    const char *end)
{
	bool big_endian = presenter->description.big_endian;
	while (at < end) {
		size_t left = end - at, header = sizeof(struct tap_record);
		size_t size = left < header
				      ? 0
				      : load32(at + offsetof(struct tap_record, size), big_endian);
		if (size < header || size > left)
			return false;
		uint32_t kind = load32(at + offsetof(struct tap_record, kind), big_endian);
		if (!event_decode(&presenter->event, &presenter->description, kind, at + header,
				  size - header))
			return false;
		present_event(presenter, output);
		at += size;
	}
	return true;
}

/* The line's end was counted as lost, and its start must not run into the next handler's output. */
static void drop_unfinished_line(struct buffer *text, size_t start)
{
	if (start > text->length)
		start = 0; /* a message made it flush */
	if (start < text->length)
		text->length = start + whole_lines(text->data + start, text->length - start);
}

static bool present_batch(struct presenter *presenter, const char *batch, size_t size)
{
	bool big_endian = presenter->description.big_endian;
	struct event *event = &presenter->event;
	event->cpu = load16(batch + offsetof(struct tap_batch, cpu), big_endian);
	event->site = NULL;
	event->origin = (struct tap_origin){ .time = event->origin.time };
	event->is_first = true;

	unsigned index = presenter->options->bulk ? event->cpu : 0;
	struct output *output = presenter->outputs[index] ?: open_output(presenter, index);
	size_t start = output->buffer.length;
	if (!present_records(presenter, output, batch + sizeof(struct tap_batch), batch + size))
		return false;
	if ((load16(batch + offsetof(struct tap_batch, flags), big_endian) & TAP_BATCH_IS_CUT) &&
	    presenter->writer == &text_writer)
		drop_unfinished_line(&output->buffer, start);
	return true;
}

static bool present_batches(struct presenter *presenter, const char *at, size_t left)
{
	while (left) {
		size_t size = left < sizeof(struct tap_batch)
				      ? 0
				      : load32(at, presenter->description.big_endian);
		if (size < sizeof(struct tap_batch) || size > left ||
		    !present_batch(presenter, at, size))
			return report_error("the module's output is damaged");
		at += size;
		left -= size;
	}
	return true;
}

static bool describe(struct presenter *presenter, const void *data, size_t size)
{
	description_free(&presenter->description);
	if (!description_parse(&presenter->description, data, size))
		return false;
	if (presenter->writer->begin) {
		presenter->state =
			presenter->writer->begin(&presenter->description, presenter->options);
		if (!presenter->state)
			return false;
	}
	event_init(&presenter->event, &presenter->description);
	return presenter->is_described = true;
}

static void relay(struct presenter *presenter, struct output *output, const void *data, size_t size)
{
	buffer_add(&output->buffer, data, size);
	presenter->is_closed |= !output_flush(output);
}

static void start(const char *reads_keys, size_t size)
{
	daemon_announce();
	if (size && *reads_keys)
		keyboard_take_terminal();
}

bool presenter_accept(struct presenter *presenter, enum frame_type type, const void *data,
		      size_t size)
{
	if (type == FRAME_STDOUT || type == FRAME_STDERR)
		relay(presenter, &presenter->relayed[type == FRAME_STDERR], data, size);
	else if (type == FRAME_STARTED)
		start(data, size);
	else if (type == FRAME_DESCRIPTION && !presenter->is_described)
		presenter->has_failed |= !describe(presenter, data, size);
	else if (type == FRAME_EVENTS && presenter->is_described && !presenter->has_failed)
		presenter->has_failed = !present_batches(presenter, data, size);
	flush(presenter);
	return !presenter->is_closed && !presenter->has_failed;
}

/* -w does not hide this. */
static void report_loss(const struct tap_loss *loss)
{
	static const char remedy[] =
		"the buffers were full; enlarge them with tap -s MB (staprun -b MB), or print less";
	reporting.quiet_warnings = false;
	if (loss->lines)
		report_warning("%" PRIu64 " lines of output were lost: %s", loss->lines, remedy);
	else if (loss->prints)
		report_warning("%" PRIu64 " prints, none ending a line, were lost: %s",
			       loss->prints, remedy);
	if (loss->messages)
		report_warning("%" PRIu64 " messages or system() commands were lost: %s",
			       loss->messages, remedy);
}

bool presenter_close(struct presenter *presenter)
{
	bool good = !presenter->has_failed;
	if (presenter->state && presenter->writer->conclude)
		presenter->writer->conclude(presenter->state, &presenter->outputs[0]->buffer);
	flush(presenter);
	if (presenter->state && presenter->writer->end)
		presenter->writer->end(presenter->state);
	for (size_t i = 0; i < presenter->output_count; i++) {
		good &= !presenter->outputs[i] || output_close(presenter->outputs[i]);
		free(presenter->outputs[i]);
	}
	for (int i = 0; i < 2; i++)
		good &= output_close(&presenter->relayed[i]);
	keyboard_restore_terminal();
	if (presenter->repeated_warnings)
		report_warning("%" PRIu64 " repeated warnings were not shown",
			       presenter->repeated_warnings);
	tdestroy(presenter->warnings, free);
	report_loss(&presenter->loss);
	free(presenter->outputs);
	event_free(&presenter->event);
	description_free(&presenter->description);
	return good;
}
