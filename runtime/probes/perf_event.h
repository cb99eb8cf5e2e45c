// SPDX-License-Identifier: GPL-2.0-or-later
/* Opens a performance event on every CPU, or for the target process. The unit is probes/perf_event.
 */
#pragma once

#include <linux/perf_event.h>

#include "tap/perf.h"

struct tap_open_event {
	struct perf_event **by_cpu; /* or NULL */
	struct perf_event *of_task;
};

/* Reports a failure, and leaves nothing open. `handler` is NULL for a counter. */
int tap_event_open(struct tap_open_event *open, const struct tap_perf_event *wanted,
		   perf_overflow_handler_t handler, void *context);

/* Also safe on a zeroed one. */
void tap_event_close(struct tap_open_event *open);
