// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The counters that @perf reads. They run from before the begin probes until after the end probes.
 */
// needs: services/perf_event
#include <linux/slab.h>

#include "core/mechanism.h"
#include "services/perf_event.h"

static struct tap_open_event *counters;

int64_t tap_perf_read(struct tap_context *c, int64_t index)
{
	struct tap_open_event *counter = &counters[index];
	struct perf_event *event;
	unsigned long flags;
	int64_t count;

	/* Only this CPU's hardware can be asked; any other count is as of its last switch. */
	local_irq_save(flags);
	event = counter->of_task ?: smp_load_acquire(&counter->by_cpu[smp_processor_id()].event);
	if (event && event->oncpu == smp_processor_id() && event->state == PERF_EVENT_STATE_ACTIVE)
		event->pmu->read(event);
	count = event ? local64_read(&event->count)
		      : counter->by_cpu[smp_processor_id()].count_so_far;
	local_irq_restore(flags);
	return count;
}

static void stop_counters(void)
{
	for (unsigned i = 0; i < tap_perf_counters.count; i++)
		tap_event_close(&counters[i]);
	kvfree(counters);
}

static int start_counters(void)
{
	int error = 0;

	counters = tap_allocate_table(tap_perf_counters.count, sizeof(*counters),
				      "performance counters");
	if (!counters)
		return -ENOMEM;
	for (unsigned i = 0; !error && i < tap_perf_counters.count; i++)
		error = tap_event_open(&counters[i], &tap_perf_counters.events[i], NULL, NULL);
	if (error)
		stop_counters();
	return error;
}

TAP_SERVICE(counter_service, start_counters, stop_counters);
