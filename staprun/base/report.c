// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Labels messages and writes each with a single call, so that threads and the members of a fleet do
 * not mix their lines.
 */
#include "staprun/base/report.h"

#include "staprun/base/bytes.h"

#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

struct reporting reporting;

void report_text(enum report_level level, const char *text)
{
	static const char *const labels[][2] = {
		[REPORT_ERROR] = { "ERROR: ", "\033[1;31mERROR:\033[0m " },
		[REPORT_WARNING] = { "WARNING: ", "\033[1;33mWARNING:\033[0m " },
		[REPORT_NOTE] = { "", "" },
	};
	if (level == REPORT_WARNING && reporting.quiet_warnings)
		return;
	if (reporting.forward) {
		reporting.forward(reporting.context, level, text);
		return;
	}

	struct buffer message = { 0 }, labelled = { 0 };
	buffer_add_text(&message, labels[level][reporting.colour]);
	buffer_add_text(&message, text);
	if (!message.length || message.data[message.length - 1] != '\n')
		buffer_add_text(&message, "\n");
	bytes_add_lines(&labelled, reporting.prefix, message.data, message.length);
	write_all(STDERR_FILENO, labelled.data, labelled.length);
	buffer_free(&message);
	buffer_free(&labelled);
}

#define REPORT_FORMATTED(level, format)                          \
	do {                                                     \
		char text[4096];                                 \
		va_list arguments;                               \
		va_start(arguments, format);                     \
		vsnprintf(text, sizeof text, format, arguments); \
		va_end(arguments);                               \
		report_text(level, text);                        \
	} while (0)

bool report_error(const char *format, ...)
{
	REPORT_FORMATTED(REPORT_ERROR, format);
	return false;
}

void report_warning(const char *format, ...)
{
	REPORT_FORMATTED(REPORT_WARNING, format);
}

void report_note(const char *format, ...)
{
	REPORT_FORMATTED(REPORT_NOTE, format);
}

void report_verbose(const char *format, ...)
{
	if (reporting.verbose)
		REPORT_FORMATTED(REPORT_NOTE, format);
}
