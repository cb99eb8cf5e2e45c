// SPDX-License-Identifier: GPL-2.0-or-later
/* Which processes a process(...) probe is about. See runtime/services/task_filter.h. */
#pragma once

#include "tap/types.h"

/* With neither field, every process. Without a pid, -c and -x narrow it to the target's tree. */
struct tap_task_filter {
	const char *path; /* of the program, looked up on the target as a shell would */
	int32_t pid; /* as staprun's PID namespace sees it */
};
