// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A source is a script that has been loaded into the kernel, and from which records come. Whatever
 * it is made of, it speaks in the batches and the description of tap/protocol.h.
 */
#pragma once

#include "staprun/base/bytes.h"

struct source;

/* What a poll has found. */
struct polled {
	bool has_more; /* it stopped because it had enough */
	bool has_commands; /* some batch holds a record of system() */
};

struct source_operations {
	/* The script's formats, sites and globals. The source keeps the text. */
	const struct buffer *(*describe)(struct source *source);

	/*
	 * These two run handlers, whose output may have to be polled for before they can end, so
	 * they are for a second thread. `start` runs the begin probes and arms the rest, and is
	 * false if nothing was armed. `finish` waits for the run's end, and runs the end probes.
	 */
	bool (*start)(struct source *source);
	void (*finish)(struct source *source);

	/* Adds whole batches to `out`, in order, until it holds `enough` bytes. Never waits. */
	struct polled (*poll)(struct source *source, struct buffer *out, size_t enough);

	/* A descriptor that is readable once much output waits, or if `is_eager`, any. */
	int (*watch)(struct source *source, bool is_eager);

	/* Asks the run to end. False if it was ending anyway. Safe in a signal handler. */
	bool (*stop)(struct source *source);

	/* Unloads it and frees it. False if that, or the run, has failed. */
	bool (*close)(struct source *source);

	/*
	 * The flight recorder, which a source may lack. After `detach` the script keeps its output,
	 * and `finish` returns.
	 */
	void (*detach)(struct source *source);
	bool (*has_failed)(struct source *source);
	bool (*attach)(struct source *source); /* again, after `detach` */
	void (*leave)(struct source *source); /* frees it, and lets the script run on */
};

struct source {
	const struct source_operations *operations;
	const char *name;
};
