// SPDX-License-Identifier: GPL-2.0-or-later
/* How mechanisms and services get memory. All of it counts towards the run's budget. */
#pragma once

#include <linux/slab.h>
#include <linux/vmalloc.h>

#include "core/report.h"

/* Fails in preference to waking the out-of-memory killer, and quietly. */
#define TAP_GFP (GFP_KERNEL | __GFP_ZERO | __GFP_RETRY_MAYFAIL | __GFP_NOWARN)

uint64_t tap_memory_left(void);

/* For memory that comes and goes during the run. They work in any context, and report nothing. */
bool tap_borrow_memory(uint64_t size);
void tap_return_memory(uint64_t size);

/*
 * For arming and for a service's start: counts memory until the run ends, or ends the run with the
 * figures. `purpose` follows "needs 5 KiB for".
 */
bool tap_reserve_memory(uint64_t size, const char *purpose);

/* Reserves and allocates a zeroed table, which is freed with kvfree(). NULL after an error. */
static __maybe_unused noinline void *tap_allocate_table(size_t count, size_t size,
							const char *purpose)
{
	uint64_t bytes = (uint64_t)count * size;
	void *table = NULL;

	if (!tap_reserve_memory(bytes, purpose))
		return NULL;
	if (bytes <= LONG_MAX)
		table = bytes <= PAGE_SIZE ? kmalloc(bytes, TAP_GFP) : __vmalloc(bytes, TAP_GFP);
	if (!table)
		tap_report(TAP_ERROR, "not enough kernel memory: cannot get %llu KiB for %s",
			   (bytes + 1023) >> 10, purpose);
	return table;
}
