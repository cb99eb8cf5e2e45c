// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Work that a task does on its way back to user space, where it may sleep. The kernel does not
 * export the calls for this. Its list is a stack that anyone may push to, and whose other links
 * change only under the task's pi_lock; that has held since Linux 3.7.
 */
#pragma once

#include <linux/sched.h>
#include <linux/thread_info.h>

/* For the current task, which must not be exiting. */
static inline void tap_task_work_add(struct callback_head *work)
{
	do
		work->next = READ_ONCE(current->task_works);
	while (cmpxchg(&current->task_works, work->next, work) != work->next);
	set_thread_flag(TIF_NOTIFY_RESUME);
}

/* False if the task has taken the work up already. */
static inline bool tap_task_work_cancel(struct task_struct *task, struct callback_head *work)
{
	struct callback_head **link = &task->task_works, *found;
	unsigned long flags;

	raw_spin_lock_irqsave(&task->pi_lock, flags);
	while ((found = READ_ONCE(*link))) {
		if (found != work)
			link = &found->next;
		else if (cmpxchg(link, work, work->next) == work)
			break;
	}
	raw_spin_unlock_irqrestore(&task->pi_lock, flags);
	return found;
}
