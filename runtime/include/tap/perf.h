// SPDX-License-Identifier: GPL-2.0-or-later
/* Performance events: sampled by tap_perf_mechanism, or counted for @perf. */
#pragma once

#include "tap/context.h"

struct tap_perf_event {
	uint32_t type; /* these two as perf_event_open(2) has them */
	uint64_t config;
	uint64_t period; /* 0 for a counter */
	bool period_is_frequency;
	bool follows_target; /* the process of -c or -x, rather than every CPU */
	const char *program; /* samples only of processes that run this file; or NULL */
	const char *point;
};

struct tap_perf_counters {
	const struct tap_perf_event *events;
	unsigned count;
};

extern const struct tap_perf_counters tap_perf_counters;

int64_t tap_perf_read(struct tap_context *c, int64_t index);
