// SPDX-License-Identifier: GPL-2.0-or-later
/* The target of -c or -x and its descendants, as scripts see them. */
// needs: services/task_filter
#include <linux/sched/signal.h>

#include "builtins/live_task.h"
#include "core/mechanism.h"
#include "services/task_filter.h"

TAP_SERVICE(target_set_service, tap_follow_target_tree, NULL);

int64_t tap_fn_target_set_pid(struct tap_context *c, int64_t pid)
{
	return tap_in_target_tree(pid);
}

/* 0 if the process has gone. */
static int parent_of(int pid)
{
	struct task_struct *task;
	int parent;

	rcu_read_lock();
	task = tap_find_task(pid);
	parent = task && task->tgid == pid ? rcu_dereference(task->real_parent)->tgid : 0;
	rcu_read_unlock();
	return parent;
}

/* In a begin or end probe printing may sleep, so no lock is held across it. */
void tap_fn_target_set_report(struct tap_context *c)
{
	static const char heading[] = "target set:\n";

	tap_print_text(c, heading, strlen(heading));
	tap_count_work(c, BITS_TO_LONGS(PID_MAX_LIMIT));
	for (int pid = 0; (pid = tap_next_in_target_tree(pid)) && tap_count_work(c, 256);) {
		int parent = parent_of(pid);

		if (parent || pid == 1)
			tap_print_text(c, c->scratch,
				       scnprintf(c->scratch, TAP_SCRATCH_SIZE, "%d begat %d\n",
						 parent, pid));
	}
}
