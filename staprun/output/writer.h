// SPDX-License-Identifier: GPL-2.0-or-later
/* The output formats. */
#pragma once

#include "staprun/base/options.h"
#include "staprun/output/event.h"
#include "staprun/output/output.h"

struct writer {
	const char *file_name; /* within the directory that -o names; NULL if -o names the file */
	whole_prefix_function *whole_prefix;

	/*
	 * These two may be NULL. `begin` returns the state for the others, or NULL after an error.
	 */
	void *(*begin)(const struct description *description, const struct options *options);
	void (*end)(void *state);

	/* Takes prints, text, histograms and losses. */
	void (*write)(void *state, const struct event *event, struct buffer *out);

	/* Completes what is in `out`, which is about to be written; may be NULL. */
	void (*seal)(void *state, struct buffer *out);

	/* Adds what can be written only at the end of the run; may be NULL. */
	void (*conclude)(void *state, struct buffer *out);
};

extern const struct writer text_writer, json_writer, ctf_writer, perfetto_writer,
	flame_graph_writer;

/* The length of the valid UTF-8 sequence at `text`, or 0. */
size_t utf8_length(const char *text, size_t size);

/* Adds text with each NUL and each byte that is not UTF-8 written as \xNN. */
void add_as_utf8(struct buffer *out, const char *text, size_t size);

static inline bool conversion_is_unsigned(char conversion)
{
	return strchr("opuxX", conversion);
}
