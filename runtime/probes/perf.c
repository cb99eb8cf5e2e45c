// SPDX-License-Identifier: GPL-2.0-or-later
/* Sampling: perf.* and timer.profile. */
// needs: services/perf_event
#include <linux/fs.h>
#include <linux/mm.h>
#include <linux/namei.h>
#include <linux/slab.h>

#include "probes/interrupted.h"
#include "services/perf_event.h"

struct sampler {
	const struct tap_site *site;
	struct tap_open_event event;
	struct path program;
};

static struct sampler *samplers;
static unsigned sampler_count;

static bool runs_program(const struct path *program)
{
	struct file *file = current->mm ? rcu_dereference_raw(current->mm->exe_file) : NULL;

	return file && file_inode(file) == program->dentry->d_inode;
}

static void on_sample(struct perf_event *event, struct perf_sample_data *data, struct pt_regs *regs)
{
	struct sampler *sampler = event->overflow_handler_context;

	if (!sampler->program.dentry || runs_program(&sampler->program))
		tap_run_interrupted(sampler->site, regs);
}

static int start_sampler(struct sampler *sampler, const struct tap_site *site)
{
	const struct tap_perf_event *wanted = site->data;
	int error =
		wanted->program ? kern_path(wanted->program, LOOKUP_FOLLOW, &sampler->program) : 0;

	if (error) {
		sampler->program = (struct path){ .dentry = NULL };
		tap_report(TAP_ERROR, "%s: cannot find %s on the target (error %d)", site->point,
			   wanted->program, error);
		return error;
	}
	sampler->site = site;
	sampler->event.is_paused = !tap_is_wanted(site->condition);
	return tap_event_open(&sampler->event, wanted, on_sample, sampler);
}

static void disarm_samplers(void)
{
	for (struct sampler *sampler = samplers; sampler < samplers + sampler_count; sampler++) {
		tap_event_close(&sampler->event);
		path_put(&sampler->program);
	}
	kvfree(samplers);
}

static int arm_samplers(const struct tap_site *sites, unsigned count)
{
	int error = 0;

	samplers = tap_allocate_table(count, sizeof(*samplers), "performance events");
	if (!samplers)
		return -ENOMEM;
	tap_expect_nested_hits();
	sampler_count = count;
	for (unsigned i = 0; !error && i < count; i++)
		error = start_sampler(&samplers[i], &sites[i]);
	if (error)
		disarm_samplers();
	return error;
}

static void follow_conditions(void)
{
	for (struct sampler *sampler = samplers; sampler < samplers + sampler_count; sampler++)
		tap_event_pause(&sampler->event, !tap_is_wanted(sampler->site->condition));
}

const struct tap_mechanism tap_perf_mechanism = {
	.arm = arm_samplers,
	.disarm = disarm_samplers,
	.follow_conditions = follow_conditions,
	.arms_last = true,
};
