// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Hardware watchpoints. Where one stops the processor before the access, the kernel steps over
 * that access only for events with its default handler; with ours it would trap for ever. There
 * the event keeps the default, and a kprobe on the function that reports it runs the script.
 */
// needs: services/images services/perf_event
#include <linux/hw_breakpoint.h>
#include <linux/kprobes.h>
#include <linux/slab.h>

#include "arch/arch.h"
#include "probes/interrupted.h"
#include "services/perf_event.h"
#include "tap/images.h"
#include "tap/watchpoint.h"

struct watch {
	const struct tap_site *site;
	struct tap_open_event event;
};

static struct watch *watches;
static unsigned watch_count;

static void on_access(struct perf_event *event, struct perf_sample_data *data, struct pt_regs *regs)
{
	tap_run_interrupted(event->overflow_handler_context, regs);
}

#if TAP_ARCH_WATCHPOINT_NEEDS_STEP
static void *argument(struct pt_regs *regs, unsigned index)
{
	return (void *)*tap_arch_register(regs, false,
					  tap_arch_convention(false, false)->registers[index]);
}

static int on_report(struct kprobe *probe, struct pt_regs *regs)
{
	for (struct watch *watch = watches; watch < watches + watch_count; watch++)
		if (READ_ONCE(watch->event.by_cpu[smp_processor_id()].event) == argument(regs, 0))
			tap_run_interrupted(watch->site, argument(regs, 1));
	return 0;
}

static struct kprobe report_probe = { .symbol_name = "perf_bp_event", .pre_handler = on_report };

#define hear_reports() register_kprobe(&report_probe)
#define ignore_reports() unregister_kprobe(&report_probe)
#else
#define hear_reports() 0
#define ignore_reports() ((void)0)
#endif

static const char *failure_reason(int error)
{
	if (error == -ENOSPC)
		return "this machine has no debug register left for it";
	if (error == -EPERM)
		return "this kernel cannot step over a watched access to its own memory";
	if (error == -EINVAL)
		return "the hardware cannot watch that address with that length and access";
	return "this machine has no usable watchpoints";
}

static int start_watch(struct watch *watch, const struct tap_site *site)
{
	const struct tap_watchpoint_site *wanted = site->data;
	struct perf_event_attr *attributes = &watch->event.attributes;
	int error;

	hw_breakpoint_init(attributes);
	attributes->bp_addr = tap_section_address(wanted->section, wanted->offset);
	attributes->bp_len = wanted->length;
	attributes->bp_type = wanted->sees_reads ? HW_BREAKPOINT_RW : HW_BREAKPOINT_W;
	if (!attributes->bp_addr) {
		tap_report(TAP_ERROR, "cannot set %s: nothing is there; load its module first",
			   site->point);
		return -ENOENT;
	}
	watch->site = site;
	watch->event.handler = TAP_ARCH_WATCHPOINT_NEEDS_STEP ? NULL : on_access;
	watch->event.context = (void *)site;
	error = tap_event_open_on_cpus(&watch->event);
	if (error)
		tap_report(TAP_ERROR, "cannot set %s: %s (error %d)", site->point,
			   failure_reason(error), error);
	return error;
}

static void stop_watches(void)
{
	for (struct watch *watch = watches; watch < watches + watch_count; watch++)
		tap_event_close(&watch->event);
	kvfree(watches);
}

static void disarm_watches(void)
{
	ignore_reports();
	stop_watches();
}

static int arm_watches(const struct tap_site *sites, unsigned count)
{
	int error = 0;

	watches = tap_allocate_table(count, sizeof(*watches), "watchpoints");
	if (!watches)
		return -ENOMEM;
	tap_expect_nested_hits();
	watch_count = count;
	for (unsigned i = 0; !error && i < count; i++)
		error = start_watch(&watches[i], &sites[i]);
	if (!error && (error = hear_reports()))
		tap_report(TAP_ERROR,
			   "watchpoints need CONFIG_KPROBES on this architecture (error %d)",
			   error);
	if (error)
		stop_watches();
	return error;
}

const struct tap_mechanism tap_watchpoint_mechanism = { .arm = arm_watches,
							.disarm = disarm_watches };
