// SPDX-License-Identifier: GPL-2.0-or-later
/* Collects the per-CPU parts of scalar globals. */
// needs: data/stat
#include "tap/totals.h"
#include "tap/lock.h"

void tap_collect_long(int64_t *total, uint32_t offset)
{
	for (struct tap_context *c = tap_contexts; c; c = c->next) {
		int64_t *part = tap_per_cpu(c, offset);

		*total += *part;
		*part = 0;
	}
}

void tap_collect_stat(struct tap_stat *total, const struct tap_stat_shape *shape, uint32_t offset)
{
	for (struct tap_context *c = tap_contexts; c; c = c->next)
		tap_stat_drain(total, tap_per_cpu(c, offset), shape);
}
