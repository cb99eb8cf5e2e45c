// SPDX-License-Identifier: GPL-2.0-or-later
/* Creates the kernel's performance events, and says why one cannot be had. */
#include "services/perf_event.h"
#include "tap/perf_failure.h"

#include <linux/cpumask.h>
#include <linux/pid_namespace.h>
#include <linux/sched/task.h>
#include <linux/slab.h>

#include "core/mechanism.h"

#define UPKEEP_PERIOD (HZ / 4)

static int open_for_target(struct tap_open_event *open)
{
	struct task_struct *task;
	struct perf_event *event;

	rcu_read_lock();
	task = get_pid_task(find_pid_ns(tap_target_pid(), &init_pid_ns), PIDTYPE_PID);
	rcu_read_unlock();
	if (!task)
		return -ESRCH;
	open->attributes.inherit = open->handler != NULL;
	event = perf_event_create_kernel_counter(&open->attributes, -1, task, open->handler,
						 open->context);
	put_task_struct(task);
	open->of_task = IS_ERR(event) ? NULL : event;
	return PTR_ERR_OR_ZERO(event);
}

/* Replaces any event that the kernel took off this CPU when it went offline. The count goes on. */
static int open_on_cpu(struct tap_open_event *open, unsigned cpu)
{
	struct tap_cpu_event *slot = &open->by_cpu[cpu];
	struct perf_event *event = slot->event;

	if (event && (READ_ONCE(event->attach_state) & PERF_ATTACH_CONTEXT))
		return 0;
	if (event) {
		/* First, since a watchpoint holds its debug register until then. */
		slot->count_so_far = local64_read(&event->count);
		smp_store_release(&slot->event, NULL);
		synchronize_rcu();
		perf_event_release_kernel(event);
	}
	event = perf_event_create_kernel_counter(&open->attributes, cpu, NULL, open->handler,
						 open->context);
	if (IS_ERR(event))
		return cpu_active(cpu) ? PTR_ERR(event) : 0;
	local64_set(&event->count, slot->count_so_far);
	smp_store_release(&slot->event, event);
	if (!open->is_paused)
		perf_event_enable(event);
	return 0;
}

/* Without cpus_read_lock(): creating an event takes that lock itself. */
static int open_where_missing(struct tap_open_event *open)
{
	int cpu, error = 0;

	for_each_cpu(cpu, cpu_active_mask) error = error ?: open_on_cpu(open, cpu);
	return error;
}

/* Polled, because the kernel has only a few hotplug callbacks to give, and warns past them. */
static void follow_cpus(struct work_struct *work)
{
	struct tap_open_event *open = container_of(work, struct tap_open_event, upkeep.work);
	int error = open_where_missing(open);

	if (error && error != -ENODEV)
		tap_report(TAP_WARNING, "a CPU that came online is not being probed: %s (error %d)",
			   tap_perf_failure(error), error);
	else
		queue_delayed_work(system_unbound_wq, &open->upkeep, UPKEEP_PERIOD);
}

int tap_event_open_on_cpus(struct tap_open_event *open)
{
	static const char purpose[] = "a performance event on each CPU";
	int error;

	if (tap_reserve_memory((uint64_t)nr_cpu_ids * sizeof(struct perf_event), purpose))
		open->by_cpu = tap_allocate_table(nr_cpu_ids, sizeof(*open->by_cpu), purpose);
	if (!open->by_cpu)
		return -ENOMEM;
	open->attributes.disabled = true;
	INIT_DEFERRABLE_WORK(&open->upkeep, follow_cpus);
	error = open_where_missing(open);
	if (!error)
		queue_delayed_work(system_unbound_wq, &open->upkeep, UPKEEP_PERIOD);
	return error;
}

int tap_event_open(struct tap_open_event *open, const struct tap_perf_event *wanted,
		   perf_overflow_handler_t handler, void *context)
{
	int error;

	open->attributes = (struct perf_event_attr){
		.size = sizeof(open->attributes),
		.type = wanted->type,
		.config = wanted->config,
		.sample_period = wanted->period,
		.freq = wanted->period_is_frequency,
	};
	open->handler = handler;
	open->context = context;
	error = wanted->follows_target ? open_for_target(open) : tap_event_open_on_cpus(open);
	if (error) {
		tap_report(TAP_ERROR, "cannot open %s: %s (error %d)", wanted->point,
			   tap_perf_failure(error), error);
		tap_event_close(open);
	}
	return error;
}

void tap_event_pause(struct tap_open_event *open, bool is_paused)
{
	if (!open->by_cpu || open->is_paused == is_paused)
		return;
	cancel_delayed_work_sync(&open->upkeep);
	open->is_paused = is_paused;
	for (unsigned cpu = 0; cpu < nr_cpu_ids; cpu++) {
		struct perf_event *event = open->by_cpu[cpu].event;

		if (event && (READ_ONCE(event->attach_state) & PERF_ATTACH_CONTEXT))
			(is_paused ? perf_event_disable : perf_event_enable)(event);
	}
	queue_delayed_work(system_unbound_wq, &open->upkeep, UPKEEP_PERIOD);
}

void tap_event_close(struct tap_open_event *open)
{
	if (open->by_cpu)
		cancel_delayed_work_sync(&open->upkeep);
	for (unsigned cpu = 0; open->by_cpu && cpu < nr_cpu_ids; cpu++)
		if (open->by_cpu[cpu].event)
			perf_event_release_kernel(open->by_cpu[cpu].event);
	if (open->of_task)
		perf_event_release_kernel(open->of_task);
	kvfree(open->by_cpu);
	open->by_cpu = NULL;
	open->of_task = NULL;
}
