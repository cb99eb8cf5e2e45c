// SPDX-License-Identifier: GPL-2.0-or-later
/* Work that waits for the next tick. Linux 5.11 moved its flags, and gave it an initializer. */
#pragma once

#include <linux/irq_work.h>

#ifdef IRQ_WORK_INIT_LAZY
#define TAP_LAZY_IRQ_WORK(function) IRQ_WORK_INIT_LAZY(function)
#else
#define TAP_LAZY_IRQ_WORK(function)                                     \
	{                                                               \
		.flags = ATOMIC_INIT(IRQ_WORK_LAZY), .func = (function) \
	}
#endif
