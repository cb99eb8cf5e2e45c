// SPDX-License-Identifier: GPL-2.0-or-later
/* Has a kernel worker do a job, so that the caller's locks and signals do not bear on it. */
#pragma once

#include <linux/completion.h>
#include <linux/workqueue.h>

struct tap_job {
	struct work_struct work;
	struct completion done;
	void (*function)(void *data);
	void *data;
};

static inline void tap_do_job(struct work_struct *work)
{
	struct tap_job *job = container_of(work, struct tap_job, work);

	job->function(job->data);
	complete(&job->done);
}

/* The worker is still in our code when this returns, so call tap_wait_for_preempted() later. */
static inline void tap_run_in_worker(void (*function)(void *data), void *data)
{
	struct tap_job job = { .function = function, .data = data };

	init_completion(&job.done);
	INIT_WORK_ONSTACK(&job.work, tap_do_job);
	queue_work(system_long_wq, &job.work);
	wait_for_completion(&job.done);
	destroy_work_on_stack(&job.work);
}
