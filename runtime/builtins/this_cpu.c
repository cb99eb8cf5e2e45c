// SPDX-License-Identifier: GPL-2.0-or-later
/* Per-CPU variables of the kernel and its modules. */
#include <linux/percpu.h>
#include <linux/smp.h>

#include "tap/context.h"

int64_t tap_this_cpu_address(struct tap_context *c, int64_t address)
{
#ifdef CONFIG_SMP
	return (unsigned long)(address + per_cpu_offset(raw_smp_processor_id()));
#else
	return address;
#endif
}
