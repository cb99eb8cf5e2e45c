// SPDX-License-Identifier: GPL-2.0-or-later
/* Where an address space counts its resident pages. */
#pragma once

#include <linux/mm_types.h>
#include <linux/version.h>

#if LINUX_VERSION_CODE >= KERNEL_VERSION(6, 2, 0)
#define TAP_MM_COUNTER(mm, member) ((mm)->rss_stat[member].count)
#ifdef CONFIG_SMP
/* What a CPU has not yet added to that count. */
#define TAP_MM_CPU_SHARES(mm, member) ((mm)->rss_stat[member].counters)
#endif
#else
#define TAP_MM_COUNTER(mm, member) ((mm)->rss_stat.count[member].counter)
#endif
