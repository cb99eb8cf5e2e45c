// SPDX-License-Identifier: GPL-2.0-or-later
/* Memory that a unit keeps between calls, one zeroed block for each CPU. */
#pragma once

#include <linux/mm.h>
#include <linux/slab.h>

#include "core/mechanism.h"

/*
 * Defines `type *name(struct tap_context *)`. The type ends in a string of tap_string_size bytes.
 */
#define TAP_CPU_STATE(name, type)                                                            \
	static char *name##_blocks;                                                          \
	static size_t name##_size;                                                           \
	static int name##_start(void)                                                        \
	{                                                                                    \
		name##_size = ALIGN(sizeof(type) + tap_string_size, SMP_CACHE_BYTES);        \
		name##_blocks =                                                              \
			tap_allocate_table(nr_cpu_ids, name##_size, "a string on each CPU"); \
		return name##_blocks ? 0 : -ENOMEM;                                          \
	}                                                                                    \
	static void name##_stop(void)                                                        \
	{                                                                                    \
		kvfree(name##_blocks);                                                       \
	}                                                                                    \
	static type *name(struct tap_context *c)                                             \
	{                                                                                    \
		return (type *)(name##_blocks + c->cpu * name##_size);                       \
	}                                                                                    \
	TAP_SERVICE(name##_service, name##_start, name##_stop)
