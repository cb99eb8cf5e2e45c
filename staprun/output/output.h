// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A buffered output file, which can be divided by size or on request, and which ends on a whole
 * event if the disk fills.
 */
#pragma once

#include "staprun/base/bytes.h"

/* The length of the longest prefix of `data` that holds only whole lines, packets or the like. */
typedef size_t whole_prefix_function(const char *data, size_t size);

struct output {
	struct buffer buffer; /* writers add to this */

	/* Set these before opening. */
	const char *pattern; /* for strftime(); NULL for standard output */
	struct buffer suffix;
	const char *prefix; /* starts every line, or NULL */
	uint64_t size_limit; /* or 0 */
	unsigned count_limit; /* or 0 */
	whole_prefix_function *whole_prefix;

	int fd;
	struct buffer path;
	struct buffer unfinished; /* with a prefix, the line that is not yet whole */
	struct buffer kept_paths; /* oldest first, each ending in NUL */
	unsigned file_number, switches_seen;
	uint64_t written;
	bool is_closed; /* nothing more can be written */
	bool has_failed; /* and not just because the reader went away */
};

whole_prefix_function whole_lines;

bool output_open(struct output *output);

/* Returns false once nothing more can be written. */
bool output_flush(struct output *output);

/* Returns false if any output was lost to an error. */
bool output_close(struct output *output);

/* Expands strftime() directives. */
void output_expand_name(struct buffer *path, const char *pattern);
