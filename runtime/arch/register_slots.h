// SPDX-License-Identifier: GPL-2.0-or-later
/* A script's C sees no kernel header, so what it assumes of pt_regs is checked here. */
#pragma once

#include <linux/build_bug.h>
#include <linux/ptrace.h>

#include "tap/quick.h"

#define CHECK_SLOT(number, member) \
	static_assert(TAP_REGISTER_SLOT(number) * sizeof(long) == offsetof(struct pt_regs, member))

#if defined(CONFIG_X86_64)
CHECK_SLOT(0, ax);
CHECK_SLOT(1, dx);
CHECK_SLOT(2, cx);
CHECK_SLOT(3, bx);
CHECK_SLOT(4, si);
CHECK_SLOT(5, di);
CHECK_SLOT(6, bp);
CHECK_SLOT(7, sp);
CHECK_SLOT(8, r8);
CHECK_SLOT(9, r9);
CHECK_SLOT(10, r10);
CHECK_SLOT(11, r11);
CHECK_SLOT(12, r12);
CHECK_SLOT(13, r13);
CHECK_SLOT(14, r14);
CHECK_SLOT(15, r15);
#elif defined(CONFIG_ARM64)
CHECK_SLOT(0, regs[0]);
CHECK_SLOT(31, sp);
#elif defined(CONFIG_ARM)
CHECK_SLOT(0, ARM_r0);
CHECK_SLOT(15, ARM_pc);
#endif
