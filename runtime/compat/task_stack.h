// SPDX-License-Identifier: GPL-2.0-or-later
/* Unwinds a task that is not running. Which call does that, if any is exported, varies. */
#pragma once

#include <linux/sched/task_stack.h>
#include <linux/stacktrace.h>
#ifdef TAP_EXPORTED___unwind_start
#include <asm/unwind.h>
#endif

/*
 * The kernel's own functions hold a reference to the stack, and free it if theirs is the last. That
 * is no work for a handler, so they are the last resort, after an architecture's own walk.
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
