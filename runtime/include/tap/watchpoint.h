// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A hardware watchpoint on the data of the kernel or of a process. Its mechanism is
 * tap_watchpoint_mechanism.
 */
#pragma once

#include "tap/types.h"

struct tap_watchpoint_site {
	unsigned section; /* see tap/images.h */
	uint64_t offset;
	unsigned length; /* 1, 2, 4 or 8 */
	bool sees_reads;
	bool is_in_process; /* the target, where `offset` is the address */
};
