// SPDX-License-Identifier: GPL-2.0-or-later
/* Handing a task's performance event on to its new threads. Before 5.13 its children get it too. */
#pragma once

#include <linux/perf_event.h>
#include <linux/version.h>

static inline void tap_inherit_in_threads(struct perf_event_attr *attributes)
{
	attributes->inherit = true;
#if LINUX_VERSION_CODE >= KERNEL_VERSION(5, 13, 0)
	attributes->inherit_thread = true;
#endif
}
