// SPDX-License-Identifier: GPL-2.0-or-later
/* A periodic probe. Its mechanism is tap_timer_mechanism. */
#pragma once

#include "tap/terms.h"
#include "tap/types.h"

struct tap_timer_site {
	uint64_t period; /* in nanoseconds, or jiffies */
	uint64_t spread; /* each period is longer or shorter by up to this much */
	bool counts_jiffies;
};
