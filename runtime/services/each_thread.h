// SPDX-License-Identifier: GPL-2.0-or-later
/* Goes over all threads by their ids, so that the caller may sleep between two of them. */
#pragma once

#include <linux/pid_namespace.h>
#include <linux/sched/task.h>

/* The task with the next higher id, with a reference; or NULL. */
static inline struct task_struct *tap_next_thread(int *thread)
{
	struct task_struct *task = NULL;
	struct pid *pid;

	rcu_read_lock();
	while (!task && (++*thread, pid = idr_get_next(&init_pid_ns.idr, thread)))
		task = get_pid_task(pid, PIDTYPE_PID);
	rcu_read_unlock();
	return task;
}
