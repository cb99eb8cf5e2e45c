// SPDX-License-Identifier: GPL-2.0-or-later
/* A system-call probe. Its mechanism is tap_syscall_mechanism. */
#pragma once

#include "tap/task_filter.h"

enum tap_syscall_selection {
	TAP_SELECT_CALL, /* every form of call `index` */
	TAP_SELECT_FORM,
	TAP_SELECT_MULTIPLEXER, /* call `index`, even where it stands for another call */
	TAP_SELECT_ALL,
};

struct tap_syscall_site {
	const struct tap_task_filter *task; /* for process.syscall */
	uint32_t probe; /* the same for the points of one probe */
	uint16_t index;
	uint8_t selection;
	bool is_return;
	bool is_synonym; /* stays silent where another point of its probe fires */
	bool compat_only;
};

/* Parts of an argument that have variables of their own. */
enum tap_syscall_part {
	TAP_PART_FAMILY,
	TAP_PART_HOST,
	TAP_PART_PORT,
	TAP_PART_FLOW,
	TAP_PART_SCOPE,
};
