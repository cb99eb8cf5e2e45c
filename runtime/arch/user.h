// SPDX-License-Identifier: GPL-2.0-or-later
/* What differs between architectures about a user thread's storage and stack. */
#pragma once

#include <linux/ptrace.h>
#include <linux/sched.h>
#include <linux/sched/task_stack.h>

#include "tap/user_tables.h"

#if defined(CONFIG_X86)
#include <asm/desc.h>
#endif

/* The address that a thread, the current one or a sleeper, finds its thread-local storage by. */
static inline unsigned long tap_arch_thread_pointer(struct task_struct *task)
{
#if defined(CONFIG_X86)
#if defined(CONFIG_X86_64)
	if (user_64bit_mode(task_pt_regs(task)))
		return task->thread.fsbase;
#endif
	/* C libraries take the first free descriptor. */
	return get_desc_base(&task->thread.tls_array[0]);
#elif defined(CONFIG_ARM)
	return task_thread_info(task)->tp_value[0];
#elif defined(CONFIG_ARM64)
	return task != current || is_compat_task() ? task->thread.uw.tp_value
						   : read_sysreg(tpidr_el0);
#elif defined(CONFIG_PPC64)
	return task_pt_regs(task)->gpr[13];
#elif defined(CONFIG_S390)
	unsigned int access[NUM_ACRS];

	if (task == current)
		asm volatile("stam 0,15,%0" : "=Q"(access));
	else
		memcpy(access, task->thread.acrs, sizeof(access));
	return (unsigned long)access[0] << 32 | access[1];
#endif
}

/* The rule for the vDSO's code that system calls pass through, if that is where `regs` are. */
static inline const struct tap_unwind_rule *tap_arch_system_call_rule(struct pt_regs *regs,
								      unsigned long mapping)
{
#if defined(CONFIG_X86)
	/* __kernel_vsyscall has pushed ecx, edx and ebp. */
	static const struct tap_unwind_rule rule = { 4, 16, { -4, -16, TAP_UNWIND_UNCHANGED } };

	if (mapping == (unsigned long)current->mm->context.vdso && !user_64bit_mode(regs) &&
	    (int)regs->orig_ax >= 0)
		return &rule;
#endif
	return NULL;
}
