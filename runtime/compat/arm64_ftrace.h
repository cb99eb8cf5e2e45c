// SPDX-License-Identifier: GPL-2.0-or-later
/* What arm64's ftrace saves: a pt_regs at first, and later a smaller struct of its own. */
#pragma once

#include <linux/ftrace.h>

#ifdef CONFIG_DYNAMIC_FTRACE_WITH_ARGS
#ifndef arch_ftrace_regs
#define arch_ftrace_regs(saved) (saved)
#endif

static inline struct pt_regs *tap_arm64_ftrace_registers(struct ftrace_regs *saved,
							 struct pt_regs *spare)
{
	__builtin_memcpy(spare->regs, arch_ftrace_regs(saved)->regs, 8 * sizeof(long));
	spare->regs[29] = arch_ftrace_regs(saved)->fp;
	spare->regs[30] = arch_ftrace_regs(saved)->lr;
	spare->sp = arch_ftrace_regs(saved)->sp;
	spare->pc = arch_ftrace_regs(saved)->pc;
	return spare;
}

#define tap_arm64_ftrace_redirect(saved, from) (arch_ftrace_regs(saved)->lr = (from)->regs[30])
#else
#define TAP_FTRACE_NEEDS_SPARE 0
#define tap_arm64_ftrace_redirect(saved, from) ((void)0)
#define tap_arm64_ftrace_registers(saved, spare) ((void)(spare), (struct pt_regs *)(saved))
#endif
