// SPDX-License-Identifier: GPL-2.0-or-later
/* What the core offers to probe mechanisms and to built-ins that use the kernel's headers. */
#pragma once

#include "tap/script.h"

/*
 *	struct tap_context *c = tap_enter(site);
 *
 *	if (c) {
 *		c->regs = regs;
 *		site->handler(c);
 *		tap_leave(c);
 *	}
 *
 * Callable from any context. NULL means that the script is not running, or that the hit was
 * skipped and counted. The handler cannot be preempted. tap_leave() reports any error.
 */
struct tap_context *tap_enter(const struct tap_site *site);
void tap_leave(struct tap_context *c);

enum tap_skip_reason {
	TAP_SKIP_REENTERED,
	TAP_SKIP_CONTENDED,
	TAP_SKIP_LOW_STACK,
	TAP_SKIP_NO_RETURN_SLOT, /* more callers at once than .maxactive allows */
	TAP_SKIP_MISSED_BY_KERNEL,
	TAP_SKIP_NO_MEMORY,
	TAP_SKIP_REASONS,
};

/* From any context, `disarm` included. */
void tap_count_skipped(const struct tap_site *site, enum tap_skip_reason reason,
		       unsigned long count);

enum tap_level {
	TAP_VERBOSE, /* shown with -v */
	TAP_PROGRESS, /* shown at once, while arming takes long */
	TAP_WARNING,
	TAP_ERROR, /* also ends the run, with a failing status */
};

/* A line for staprun's standard error, from any context. The format is the kernel's. */
void tap_report(enum tap_level level, const char *format, ...)
	__attribute__((format(printf, 2, 3)));

/* True once the run should end; a long `arm` polls it. */
bool tap_stopping(void);

/* Process ids as the initial PID namespace sees them. The target is 0 without -c or -x. */
int tap_target_pid(void);
bool tap_current_is_loader(void); /* false under --trace-self */

/* A unit's own set-up, before the begin probes, and tear-down, after the end probes. Both may
 * sleep. */
struct tap_service {
	int (*start)(void);
	void (*stop)(void);
};

#define TAP_SERVICE(name, start_function, stop_function)       \
	static const struct tap_service name                   \
		__attribute__((used, section(".tap.services"), \
			       aligned(sizeof(void *)))) = { start_function, stop_function }
