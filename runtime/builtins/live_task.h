// SPDX-License-Identifier: GPL-2.0-or-later
/* A script's number is trusted as a task only once it is found among those that have an id. */
#pragma once

#include <linux/pid_namespace.h>
#include <linux/sched.h>

#include "builtins/guarded.h"

/* The caller holds the RCU read lock for as long as it uses a task without a guard. */
static inline struct task_struct *tap_find_task(int64_t id)
{
	return id > 0 && id <= INT_MAX ? pid_task(find_pid_ns(id, &init_pid_ns), PIDTYPE_PID)
				       : NULL;
}

/* A zombie counts, though it has lost its memory, its files and soon its stack. */
static inline bool tap_is_live_task(struct task_struct *task)
{
	return task && tap_find_task(TAP_FETCH(NULL, task->pid)) == task;
}
