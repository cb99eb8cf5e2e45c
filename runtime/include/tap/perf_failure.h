// SPDX-License-Identifier: GPL-2.0-or-later
/* Why the kernel refuses a performance event. */
#pragma once

#include <linux/errno.h>

static inline const char *tap_perf_failure(int error)
{
	switch (error) {
	case -ENOENT:
	case -ENODEV:
		return "this machine has no such event; perf.sw.cpu_clock needs no hardware";
	case -EOPNOTSUPP:
		return "this machine's counters cannot interrupt; perf.sw.cpu_clock needs no hardware";
	case -EBUSY:
	case -ENOSPC:
		return "all of the machine's counters are in use";
	case -ESRCH:
		return "it follows one process, which -c COMMAND or -x PID must name";
	case -ENOMEM:
		return "there is not enough memory";
	default:
		return "the kernel does not accept this type, configuration or rate";
	}
}
