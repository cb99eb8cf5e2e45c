// SPDX-License-Identifier: GPL-2.0-or-later
/* Turns what a run delivers into output files and messages. */
#pragma once

#include "staprun/output/writer.h"
#include "staprun/stream/stream.h"

struct presenter {
	const struct options *options;
	const struct writer *writer;
	void *state;
	struct description description;
	bool is_described;
	struct event event;

	struct output **outputs; /* one, or in bulk mode one for each CPU that has printed */
	size_t output_count;
	struct output relayed[2]; /* the standard output and error of a target's commands */

	void *warnings; /* a tsearch() tree of those already shown */
	size_t warning_count;
	uint64_t repeated_warnings;

	struct tap_loss loss;
	bool is_closed, has_failed;
};

/* Creates the output now, so that a bad -o is found before anything is loaded. */
bool presenter_open(struct presenter *presenter, const struct options *options);

/* Takes a frame from the server. Returns false if the run should end. */
bool presenter_accept(struct presenter *presenter, enum frame_type type, const void *data,
		      size_t size);

/* Reports what was lost. Returns false if the run should count as failed. */
bool presenter_close(struct presenter *presenter);
