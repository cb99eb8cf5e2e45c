// SPDX-License-Identifier: GPL-2.0-or-later
/* A begin, end or error probe. Its mechanism is tap_lifecycle_mechanism. */
#pragma once

#include "tap/terms.h"
#include "tap/types.h"

struct tap_lifecycle_site {
	enum tap_moment moment;
	int64_t order; /* lower first; ties go in script order */
};
