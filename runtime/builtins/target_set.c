// SPDX-License-Identifier: GPL-2.0-or-later
/* The target of -c or -x and its descendants, as scripts see them. */
// needs: probes/task_filter
#include <linux/sched/signal.h>

#include "core/mechanism.h"
#include "probes/task_filter.h"

TAP_SERVICE(target_set_service, tap_follow_target_tree, NULL);

int64_t tap_fn_target_set_pid(struct tap_context *c, int64_t pid)
{
	return tap_in_target_tree(pid);
}

void tap_fn_target_set_report(struct tap_context *c)
{
	static const char heading[] = "target set:\n";
	struct task_struct *task;

	tap_print_text(c, heading, strlen(heading));
	rcu_read_lock();
	for_each_process(task) {
		if (tap_in_target_tree(task->tgid))
			tap_print_text(c, c->scratch,
				       scnprintf(c->scratch, TAP_SCRATCH_SIZE, "%d begat %d\n",
						 rcu_dereference(task->real_parent)->tgid,
						 task->tgid));
	}
	rcu_read_unlock();
}
