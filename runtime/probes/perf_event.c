// SPDX-License-Identifier: GPL-2.0-or-later
/* Creates the kernel's performance events, and says why one cannot be had. */
#include "probes/perf_event.h"

#include <linux/cpu.h>
#include <linux/pid_namespace.h>
#include <linux/sched/task.h>
#include <linux/slab.h>

#include "core/mechanism.h"

static const char *failure_reason(int error)
{
	switch (error) {
	case -ENOENT:
	case -ENODEV:
		return "this machine has no such event; perf.sw.cpu_clock needs no hardware";
	case -EOPNOTSUPP:
		return "this machine's counters cannot interrupt; perf.sw.cpu_clock needs no hardware";
	case -EBUSY:
	case -ENOSPC:
		return "all of the machine's counters are in use";
	case -ESRCH:
		return "it follows one process, which -c COMMAND or -x PID must name";
	case -ENOMEM:
		return "there is not enough memory";
	default:
		return "the kernel does not accept this type, configuration or rate";
	}
}

static int open_for_target(struct tap_open_event *open, struct perf_event_attr *attributes,
			   perf_overflow_handler_t handler, void *context)
{
	struct task_struct *task;
	struct perf_event *event;

	rcu_read_lock();
	task = get_pid_task(find_pid_ns(tap_target_pid(), &init_pid_ns), PIDTYPE_PID);
	rcu_read_unlock();
	if (!task)
		return -ESRCH;
	attributes->inherit = handler != NULL;
	event = perf_event_create_kernel_counter(attributes, -1, task, handler, context);
	put_task_struct(task);
	open->of_task = IS_ERR(event) ? NULL : event;
	return PTR_ERR_OR_ZERO(event);
}

static int open_on_cpus(struct tap_open_event *open, struct perf_event_attr *attributes,
			perf_overflow_handler_t handler, void *context)
{
	int cpu, error = 0;

	open->by_cpu = kcalloc(nr_cpu_ids, sizeof(*open->by_cpu), GFP_KERNEL);
	if (!open->by_cpu)
		return -ENOMEM;
	cpus_read_lock();
	for_each_online_cpu(cpu) {
		struct perf_event *event =
			perf_event_create_kernel_counter(attributes, cpu, NULL, handler, context);

		error = PTR_ERR_OR_ZERO(event);
		if (error)
			break;
		open->by_cpu[cpu] = event;
	}
	cpus_read_unlock();
	return error;
}

int tap_event_open(struct tap_open_event *open, const struct tap_perf_event *wanted,
		   perf_overflow_handler_t handler, void *context)
{
	struct perf_event_attr attributes = {
		.size = sizeof(attributes),
		.type = wanted->type,
		.config = wanted->config,
		.sample_period = wanted->period,
		.freq = wanted->period_is_frequency,
	};
	int error = wanted->follows_target ? open_for_target(open, &attributes, handler, context)
					   : open_on_cpus(open, &attributes, handler, context);

	if (error) {
		tap_report(TAP_ERROR, "cannot open %s: %s (error %d)", wanted->point,
			   failure_reason(error), error);
		tap_event_close(open);
	}
	return error;
}

void tap_event_close(struct tap_open_event *open)
{
	for (unsigned cpu = 0; open->by_cpu && cpu < nr_cpu_ids; cpu++)
		if (open->by_cpu[cpu])
			perf_event_release_kernel(open->by_cpu[cpu]);
	if (open->of_task)
		perf_event_release_kernel(open->of_task);
	kfree(open->by_cpu);
	*open = (struct tap_open_event){ 0 };
}
