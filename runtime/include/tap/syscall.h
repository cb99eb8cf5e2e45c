// SPDX-License-Identifier: GPL-2.0-or-later
/* A system-call probe. Its mechanism is tap_syscall_mechanism. */
#pragma once

#include "tap/task_filter.h"
#include "tap/terms.h"

struct tap_syscall_site {
	const struct tap_task_filter *task; /* for process.syscall */
	uint32_t probe; /* the same for the points of one probe */
	uint16_t index;
	uint8_t selection;
	bool is_return;
	bool is_synonym; /* stays silent where another point of its probe fires */
	bool compat_only;
};
