// SPDX-License-Identifier: GPL-2.0-or-later
/* A periodic probe. Its mechanism is tap_timer_mechanism. */
#pragma once

#include "tap/types.h"

struct tap_timer_site {
	uint64_t period; /* in nanoseconds, or jiffies */
	uint64_t spread; /* each period is longer or shorter by up to this much */
	bool counts_jiffies;
};

enum {
	/* Nanoseconds. A faster timer would leave a slow board no time for anything else. */
	TAP_SHORTEST_PERIOD = 100000
};
