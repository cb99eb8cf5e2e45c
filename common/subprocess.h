// SPDX-License-Identifier: GPL-2.0-or-later
/* Other programs, run from an argument list and never through a shell. */
#pragma once

#include <sys/types.h>

#include "common/buffer.h"
#include "common/vec.h"

/* A descriptor field of 0 means "inherit ours". */
enum {
	SUBPROCESS_NULL = -1 /* /dev/null */
};

struct subprocess {
	string_vec arguments; /* the first is looked up in PATH */
	string_vec environment; /* NAME=VALUE, added to ours; a bare NAME is removed */
	const char *directory;
	int input, output, errors;
	bool own_process_group; /* so that a terminal's Ctrl-C does not reach it */
	bool dies_with_parent;
};

/* Appends arguments, up to a NULL. */
void subprocess_add(struct arena *arena, struct subprocess *process, ...) __attribute__((sentinel));

/* The child's id, or -1 with errno set if it could not be executed. */
pid_t subprocess_start(struct arena *arena, const struct subprocess *process);

/* The status as a shell reports it: 128 plus the signal for a killed child. */
int subprocess_wait(pid_t child);

/* Starts and waits. The status, or -1 with errno set. */
int subprocess_run(struct arena *arena, const struct subprocess *process);

/* Likewise, collecting standard output, and standard error too unless `errors` is set. */
int subprocess_capture(struct arena *arena, const struct subprocess *process,
		       struct buffer *output);

/* The command as one would type it, for -v and for logs. */
const char *subprocess_describe(struct arena *arena, const struct subprocess *process);
