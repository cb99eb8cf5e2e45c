// SPDX-License-Identifier: GPL-2.0-or-later
/* Turns `process`, `process("PATH")` or `process(PID)` into data for runtime/probes/task_filter. */
#pragma once

#include "provider/provider.h"

/* A struct tap_task_filter record, or NULL after an error. */
const struct datum *task_filter_for(struct probe_environment *environment, struct diag *diag,
				    const struct component *process);
