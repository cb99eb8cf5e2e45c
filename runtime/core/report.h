// SPDX-License-Identifier: GPL-2.0-or-later
/* The runtime's own messages. */
#pragma once

enum tap_level {
	TAP_VERBOSE, /* shown with -v */
	TAP_PROGRESS, /* shown at once, while arming takes long */
	TAP_WARNING,
	TAP_ERROR, /* also ends the run, with a failing status */
};

/* A line for staprun's standard error, from any context. The format is the kernel's. */
void tap_report(enum tap_level level, const char *format, ...)
	__attribute__((format(printf, 2, 3)));
