// SPDX-License-Identifier: GPL-2.0-or-later
/* Turns `process`, `process("PATH")` or `process(PID)` into a filter of tasks. */
#pragma once

#include "provider/provider.h"

/* NULL after an error. */
const struct task_filter *task_filter_for(struct probe_environment *environment, struct diag *diag,
					  const struct component *process);

struct filtered_point {
	const struct task_filter *filter;
	const struct probe_point *point; /* with the program that a pattern matched */
};

typedef VEC(struct filtered_point) filtered_point_vec;

/*
 * For a point that starts with `process`: one, or one for each match of a pattern. None after an
 * error.
 */
filtered_point_vec task_filters_for(struct probe_environment *environment, struct diag *diag,
				    const struct probe_point *point);
