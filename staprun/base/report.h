// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * staprun's own messages. They go to standard error, or down the stream when staprun serves a
 * workstation.
 */
#pragma once

#include <stdbool.h>

enum report_level {
	REPORT_ERROR,
	REPORT_WARNING,
	REPORT_NOTE
};

struct reporting {
	bool verbose;
	bool quiet_warnings;
	bool colour;
	const char *prefix; /* starts every line, or NULL */
	void (*forward)(void *context, enum report_level level, const char *text);
	void *context;
};

extern struct reporting reporting;

void report_text(enum report_level level, const char *text);

/* Returns false, so that a failing function can end with `return report_error(...)`. */
__attribute__((format(printf, 1, 2))) bool report_error(const char *format, ...);
__attribute__((format(printf, 1, 2))) void report_warning(const char *format, ...);
__attribute__((format(printf, 1, 2))) void report_note(const char *format, ...);
__attribute__((format(printf, 1, 2))) void report_verbose(const char *format, ...);
