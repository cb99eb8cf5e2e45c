// SPDX-License-Identifier: GPL-2.0-or-later
/* Turns `process`, `process("PATH")` or `process(PID)` into data for runtime/probes/task_filter. */
#pragma once

#include "provider/provider.h"

/* A struct tap_task_filter record, or NULL after an error. */
const struct datum *task_filter_for(struct probe_environment *environment, struct diag *diag,
				    const struct component *process);

struct task_filter {
	const struct datum *record;
	const struct probe_point *point; /* with the program that a pattern matched */
};

typedef VEC(struct task_filter) task_filter_vec;

/* For a point that starts with `process`: one, or one for each match of a pattern. None after an
 * error. */
task_filter_vec task_filters_for(struct probe_environment *environment, struct diag *diag,
				 const struct probe_point *point);
