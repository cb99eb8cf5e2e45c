// SPDX-License-Identifier: GPL-2.0-or-later
/* What RISC-V's ftrace saves. Backtraces need s0, which it leaves out in some configurations. */
#pragma once

#include <linux/ftrace.h>

#if defined(CONFIG_DYNAMIC_FTRACE_WITH_ARGS) && defined(HAVE_FUNCTION_GRAPH_FP_TEST)
#define TAP_RISCV_FTRACE_SAVES_FRAME

#ifndef arch_ftrace_regs
#define arch_ftrace_regs(saved) (saved)
#endif

static inline struct pt_regs *tap_riscv_ftrace_registers(struct ftrace_regs *saved,
							 struct pt_regs *spare)
{
	__builtin_memcpy((void *)spare + offsetof(struct pt_regs, a0),
			 arch_ftrace_regs(saved)->args, sizeof(arch_ftrace_regs(saved)->args));
	spare->epc = arch_ftrace_regs(saved)->epc;
	spare->ra = arch_ftrace_regs(saved)->ra;
	spare->sp = arch_ftrace_regs(saved)->sp;
	spare->s0 = arch_ftrace_regs(saved)->s0;
	spare->status = SR_SPP;
	return spare;
}
#endif
