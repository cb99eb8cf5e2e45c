// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Places in scripts, and messages about them. Code reports here and returns a failure; messages
 * are data until they are printed, so that a failure may be kept and reported later or never.
 */
#pragma once

#include <stdio.h>

#include "common/map.h"
#include "common/vec.h"

struct source {
	const char *name; /* a path, or "<input>" */
	const char *text;
	size_t length;
	bool is_library; /* a tapset: trusted, and not warned about */
};

/* Passed by pointer. NULL stands for no place. */
struct location {
	const struct source *source;
	unsigned line, column; /* from 1 */
	unsigned length; /* of the token, for the underline */
	const char *macro; /* the macro whose body this is in, and where that was invoked */
	const struct location *invoked_at;
};

/* Where the user's own text led to this place: the outermost macro invocation. */
const struct location *location_outermost(const struct location *location);

/* Where the place is in its source's text. */
const char *location_start(const struct location *location);

/* "file:line:column" */
const char *location_text(struct arena *arena, const struct location *location);

enum severity {
	SEVERITY_NOTE,
	SEVERITY_WARNING,
	SEVERITY_ERROR
};

struct diagnostic {
	enum severity severity;
	const struct location *location;
	const char *message;
	const string_vec *choices; /* see DIAG_CURSOR */
};

/*
 * With a stream, messages are printed as they come, and one that repeats an earlier one is dropped
 * with its notes. Without, as in `struct diag held = { .arena = arena }`, they are only kept.
 */
struct diag {
	struct arena *arena;
	FILE *stream;
	bool colour;
	bool hide_warnings; /* -w */
	bool warnings_are_errors; /* -W */
	int verbosity; /* of the current pass */
	unsigned error_count;
	VEC(struct diagnostic) messages;
	struct map printed;
	unsigned printed_errors;
	bool dropping_notes;
};

/* Returns false, so that `return diag_error(...)` reports and fails. */
bool diag_error(struct diag *diag, const struct location *at, const char *format, ...)
	PRINTF_LIKE(3);
void diag_warning(struct diag *diag, const struct location *at, const char *format, ...)
	PRINTF_LIKE(3);

/* Adds to the last error or warning: the other side of a conflict, or the remedy. */
void diag_note(struct diag *diag, const struct location *at, const char *format, ...)
	PRINTF_LIKE(3);

/* A line of progress, shown with at least `level` times -v. */
void diag_verbose(struct diag *diag, int level, const char *format, ...) PRINTF_LIKE(3);

/* Reports what was held. A held error or warning with no place gets `fallback`. */
void diag_replay(struct diag *diag, const struct diag *held, const struct location *fallback);

/*
 * An editor learns what may stand in a place by putting this name there. The note that follows the
 * error about it then carries every candidate as its `choices`.
 */
#define DIAG_CURSOR "__cursor__"

/* Adds the note "did you mean 'a' or 'b'?" if any candidate is near `name`. */
void diag_suggest(struct diag *diag, const char *name, const string_vec *candidates);
