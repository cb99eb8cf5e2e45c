// SPDX-License-Identifier: GPL-2.0-or-later
/* One run of a module on this machine, from loading to removal. A process has only one. */
#pragma once

#include "staprun/base/options.h"
#include "staprun/source/module/file.h"
#include "staprun/stream/relay.h"

struct run_request {
	const struct options *options;
	struct module *module; /* NULL for -A and -d */
	struct relay *relay; /* NULL if commands share staprun's descriptors */

	/* Takes FRAME_DESCRIPTION, FRAME_STARTED and FRAME_EVENTS. Returning false ends the run. */
	bool (*deliver)(void *context, enum frame_type type, const void *data, size_t size);
	void *context;
};

/* Returns the exit status. Call signals_hold() first. */
int run_module(const struct run_request *request);

/* These are for other threads, at any time. */
void run_signal(enum stream_signal signal);
void run_wake(void);
