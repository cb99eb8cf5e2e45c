// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Opens a performance event on every CPU, or for the target process. The unit is
 * services/perf_event.
 */
#pragma once

#include <linux/perf_event.h>
#include <linux/workqueue.h>

#include "tap/perf.h"

struct tap_cpu_event {
	struct perf_event *event; /* read with interrupts off; NULL until the CPU has one */
	u64 count_so_far; /* of the events that it had before it went offline */
};

struct tap_open_event {
	struct tap_cpu_event *by_cpu; /* or NULL */
	struct perf_event *of_task;
	struct perf_event_attr attributes;
	perf_overflow_handler_t handler;
	void *context;
	bool is_paused;
	struct delayed_work upkeep;
};

/* Reports a failure, and leaves nothing open. `handler` is NULL for a counter. */
int tap_event_open(struct tap_open_event *open, const struct tap_perf_event *wanted,
		   perf_overflow_handler_t handler, void *context);

/* For an event whose attributes, handler and context are filled in. Reports nothing. */
int tap_event_open_on_cpus(struct tap_open_event *open);

/* Stops or restarts the events on the CPUs. Those of a process go on, as its children's must. */
void tap_event_pause(struct tap_open_event *open, bool is_paused);

/* Also safe on a zeroed one. */
void tap_event_close(struct tap_open_event *open);
