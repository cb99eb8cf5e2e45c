// SPDX-License-Identifier: GPL-2.0-or-later
/* The kernel stack of another task, which may wake or end at any moment. */
#pragma once

#include "arch/arch.h"
#include "compat/task_stack.h"
#include "services/stack.h"

#ifndef tap_arch_sleeping_stack
#define tap_arch_sleeping_stack tap_unwind_task
#endif

static inline bool tap_is_at_rest(struct task_struct *task)
{
#ifdef CONFIG_SMP
	if (smp_load_acquire(&task->on_cpu))
		return false;
#endif
	return !READ_ONCE(task->exit_state);
}

static inline unsigned long tap_switch_count(struct task_struct *task)
{
	return READ_ONCE(task->nvcsw) + READ_ONCE(task->nivcsw);
}

/*
 * The number of addresses, or -1 if the kernel offers no way. A task that has ended has none, and
 * neither has one that runs meanwhile. The caller holds the RCU read lock, or has interrupts off,
 * which keeps the stack mapped even if the task ends just now.
 */
static inline int tap_save_task_stack(struct task_struct *task, unsigned long *addresses,
				      unsigned room)
{
	unsigned long switches = tap_switch_count(task);
	int count;

	smp_rmb();
	if (!tap_is_at_rest(task))
		return 0;
	count = tap_arch_sleeping_stack(task, addresses, room);
	smp_rmb();
	return tap_is_at_rest(task) && tap_switch_count(task) == switches ? count : 0;
}

/* That of the task which the handler runs for, even if a worker stands in for it. */
static inline unsigned tap_probed_stack(struct tap_context *c, unsigned long *addresses,
					unsigned room)
{
	if (c->task != current)
		return max(tap_save_task_stack(c->task, addresses, room), 0);
	return tap_kernel_stack(c, addresses, room);
}
