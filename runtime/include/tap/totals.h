// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Per-CPU totals of scalar globals. Handlers add to their own CPU's part; any other use first
 * collects the parts. If that can happen while probes are armed, `pending` says whether there are
 * any. The unit is data/totals.
 */
#pragma once

#include "tap/context.h"
#include "tap/stat.h"

/* Tests before it stores, so that the flag's cache line stays shared between CPUs. */
static inline void tap_note_pending(bool *pending)
{
	if (TAP_UNLIKELY(!*(volatile bool *)pending))
		*(volatile bool *)pending = true;
}

void tap_collect_long(int64_t *total, uint32_t offset);
void tap_collect_stat(struct tap_stat *total, const struct tap_stat_shape *shape, uint32_t offset);
