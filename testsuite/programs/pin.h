// SPDX-License-Identifier: GPL-2.0-or-later
/* Keeps the calling thread on one CPU, if there is such a CPU. */
#pragma once

#include <sched.h>

static inline void pin(int cpu)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	sched_setaffinity(0, sizeof(set), &set);
}
