// SPDX-License-Identifier: GPL-2.0-or-later
/* The load that --skip-badvars uses: an unreadable address gives 0 instead of an error. */
#include "tap/context.h"

int64_t tap_load_or_zero(struct tap_context *c, int64_t space, int64_t address, int64_t size);

int64_t tap_load_or_zero(struct tap_context *c, int64_t space, int64_t address, int64_t size)
{
	int64_t value;

	if (!tap_peek(space, &value, address, size < 0 ? -size : size))
		return 0;
	return tap_load(c, space, address, size);
}
