// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Hardware watchpoints. Where one stops the processor before the access, the kernel steps over
 * that access only for events with its default handler; with ours it would trap for ever. There
 * the event keeps the default, and a kprobe on the function that reports it runs the script.
 *
 * The kernel's memory is watched on each CPU. A process's is watched in each of its threads, and
 * the threads that those start inherit the event.
 */
// needs: services/images services/perf_event
#include <linux/hw_breakpoint.h>
#include <linux/kprobes.h>
#include <linux/pid_namespace.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>

#include "arch/arch.h"
#include "compat/perf_inherit.h"
#include "probes/interrupted.h"
#include "services/perf_event.h"
#include "tap/images.h"
#include "tap/watchpoint.h"

struct watch {
	const struct tap_site *site;
	struct tap_open_event event;
	struct perf_event **of_threads; /* of the target, in place of the events on CPUs */
	unsigned thread_count;
};

static struct watch *watches;
static unsigned watch_count;

static void run_watch(const struct watch *watch, struct pt_regs *regs)
{
	if (!watch->of_threads || current->tgid == tap_target_pid())
		tap_run_interrupted(watch->site, regs);
}

static void on_access(struct perf_event *event, struct perf_sample_data *data, struct pt_regs *regs)
{
	run_watch(event->overflow_handler_context, regs);
}

#if TAP_ARCH_WATCHPOINT_NEEDS_STEP
static void *argument(struct pt_regs *regs, unsigned index)
{
	return (void *)*tap_arch_register(regs, false,
					  tap_arch_convention(false, false)->registers[index]);
}

static bool has_event(const struct watch *watch, const struct perf_event *event)
{
	if (!watch->of_threads)
		return READ_ONCE(watch->event.by_cpu[smp_processor_id()].event) == event;
	for (unsigned i = 0; i < watch->thread_count; i++)
		if (watch->of_threads[i] == (event->parent ?: event))
			return true;
	return false;
}

static int on_report(struct kprobe *probe, struct pt_regs *regs)
{
	struct pt_regs *stopped = argument(regs, 1);

	for (struct watch *watch = watches; watch < watches + watch_count; watch++) {
		if (!has_event(watch, argument(regs, 0)))
			continue;
		/* The trap makes such an update fail, so it would be tried again for ever. */
		if (tap_arch_is_at_exclusive_access(stopped))
			tap_report(
				TAP_ERROR,
				"%s stops an atomic update, which this processor cannot finish while it is watched; probe the code that makes it",
				watch->site->point);
		else
			run_watch(watch, stopped);
	}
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
	if (error == -ESRCH)
		return "it watches the process of -c or -x, and there is none";
	if (error == -EAGAIN)
		return "the process is starting threads too fast; try again";
	if (error == -EPERM)
		return "this kernel cannot step over a watched access to its own memory";
	if (error == -EINVAL)
		return "the hardware cannot watch that address with that length and access; ARMv7 has only .rw";
	return "this machine has no usable watchpoints";
}

/* Takes a reference to at most `room` threads of the target, and returns how many it has. */
static unsigned take_threads(struct task_struct **threads, unsigned room)
{
	struct task_struct *target, *thread;
	unsigned count = 0;

	rcu_read_lock();
	target = pid_task(find_pid_ns(tap_target_pid(), &init_pid_ns), PIDTYPE_PID);
	if (target)
		for_each_thread(target, thread)
			if (count++ < room)
				threads[count - 1] = get_task_struct(thread);
	rcu_read_unlock();
	return count;
}

static int watch_thread(struct watch *watch, struct task_struct *thread)
{
	struct perf_event_attr attributes = watch->event.attributes;
	struct perf_event *event;

	/* Until the command of -c starts, its memory is still a copy of staprun's. */
	attributes.disabled = attributes.enable_on_exec =
		(thread->flags & PF_FORKNOEXEC) && task_ppid_nr(thread) == current->tgid;
	tap_inherit_in_threads(&attributes);
	event = perf_event_create_kernel_counter(&attributes, -1, thread, watch->event.handler,
						 watch);
	if (IS_ERR(event))
		return PTR_ERR(event) == -ESRCH ? 0 : PTR_ERR(event);
	watch->of_threads[watch->thread_count++] = event;
	return 0;
}

static int watch_threads(struct watch *watch)
{
	static const char purpose[] = "a watchpoint in each thread";
	unsigned room = 2 * take_threads(NULL, 0) + 1, count;
	struct task_struct **threads = tap_allocate_table(room, sizeof(*threads), purpose);
	int error = 0;

	if (threads && tap_reserve_memory((uint64_t)room / 2 * sizeof(struct perf_event), purpose))
		watch->of_threads = tap_allocate_table(room, sizeof(*watch->of_threads), purpose);
	if (!watch->of_threads) {
		kvfree(threads);
		return -ENOMEM;
	}
	count = take_threads(threads, room);
	for (unsigned i = 0; i < min(count, room); i++) {
		error = error ?: watch_thread(watch, threads[i]);
		put_task_struct(threads[i]);
	}
	kvfree(threads);
	return error ?: count > room ? -EAGAIN : watch->thread_count ? 0 : -ESRCH;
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
	if (!attributes->bp_addr && !wanted->is_in_process) {
		tap_report(TAP_ERROR, "cannot set %s: nothing is there; load its module first",
			   site->point);
		return -ENOENT;
	}
	watch->site = site;
	watch->event.handler = TAP_ARCH_WATCHPOINT_NEEDS_STEP ? NULL : on_access;
	watch->event.context = watch;
	if (!wanted->is_in_process)
		error = tap_event_open_on_cpus(&watch->event);
	else
		error = access_ok((void __user *)(uintptr_t)attributes->bp_addr, wanted->length)
				? watch_threads(watch)
				: -EINVAL;
	if (error)
		tap_report(TAP_ERROR, "cannot set %s: %s (error %d)", site->point,
			   failure_reason(error), error);
	return error;
}

static void release_threads(struct watch *watch)
{
	bool was_lost = false;

	for (unsigned i = 0; i < watch->thread_count; i++) {
		was_lost |= tap_arch_watchpoint_is_stepping(watch->of_threads[i]);
		perf_event_release_kernel(watch->of_threads[i]);
	}
	kvfree(watch->of_threads);
	if (was_lost)
		tap_report(
			TAP_WARNING,
			"%s saw only the first access of each thread: this processor cannot step over one, as QEMU's cannot",
			watch->site->point);
}

static void stop_watches(void)
{
	for (struct watch *watch = watches; watch < watches + watch_count; watch++) {
		tap_event_close(&watch->event);
		release_threads(watch);
	}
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
