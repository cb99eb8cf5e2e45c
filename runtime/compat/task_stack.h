// SPDX-License-Identifier: GPL-2.0-or-later
/* Unwinds a task that is not running. Which call does that, if any is exported, varies. */
#pragma once

#include <linux/sched/task_stack.h>
#include <linux/stacktrace.h>
#ifdef TAP_EXPORTED___unwind_start
#include <asm/unwind.h>
#endif

#include "arch/arch.h"

/*
 * The kernel's own functions hold a reference to the stack, and free it if theirs is the last. That
 * is no work for a handler, so they are the last resort.
 */
static inline int tap_unwind_task(struct task_struct *task, unsigned long *addresses, unsigned room)
{
#if defined(TAP_EXPORTED___unwind_start)
	struct unwind_state state;
	unsigned count = 0;

	for (unwind_start(&state, task, NULL, 0); !unwind_done(&state) && count < room;
	     unwind_next_frame(&state))
		if ((addresses[count] = unwind_get_return_address(&state)))
			count++;
	return count;
#elif defined(tap_arch_sleeping_stack)
	return tap_arch_sleeping_stack(task, addresses, room);
#elif defined(TAP_EXPORTED_stack_trace_save_tsk)
	return stack_trace_save_tsk(task, addresses, room, 0);
#elif defined(TAP_EXPORTED_save_stack_trace_tsk)
	struct stack_trace trace = { .entries = addresses, .max_entries = room };

	save_stack_trace_tsk(task, &trace);
	return trace.nr_entries;
#else
	return -1;
#endif
}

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
	count = tap_unwind_task(task, addresses, room);
	smp_rmb();
	return tap_is_at_rest(task) && tap_switch_count(task) == switches ? count : 0;
}
