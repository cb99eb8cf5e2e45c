// SPDX-License-Identifier: GPL-2.0-or-later
/* Attaches programs to their hooks. Each attachment is a descriptor, so none outlives staprun. */
#include "staprun/base/report.h"
#include "staprun/source/bpf/script.h"
#include "tap/perf_failure.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
	MOST_CLOSERS = 15,
	SLOW_TO_DETACH = 200,
};

/* Every expiry of a high-resolution timer passes here, in its interrupt. */
static const char timer_tracepoint[] = "hrtimer_expire_entry";

bool keep_attachment(struct script *script, int descriptor)
{
	if (descriptor >= 0)
		VEC_PUSH(script->arena, &script->attachments, descriptor);
	return descriptor >= 0;
}

/* This one reports nothing. The link keeps the event open. */
bool attach_event(struct script *script, const struct entry *hook, struct perf_event_attr *event,
		  int pid, int cpu)
{
	int program = program_try(script, hook->numbers[TAP_BPF_HOOK_PROGRAM], 0);

	event->size = sizeof *event;

	int descriptor =
		(int)syscall(SYS_perf_event_open, event, pid, cpu, -1, PERF_FLAG_FD_CLOEXEC);

	if (descriptor < 0)
		return false;

	int link = bpf_attach_event(program, descriptor, hook->numbers[TAP_BPF_HOOK_LISTENER]);
	int error = errno;

	close(descriptor);
	errno = error;
	return keep_attachment(script, link);
}

/* One place that the kernel refuses spoils the whole link, so then each half is tried. */
static void attach_part(struct script *script, int program, struct places places,
			const struct entry *const *hooks, entry_vec *refused)
{
	size_t count = places.count;

	if (!count || is_stopping(script) ||
	    (program >= 0 && keep_attachment(script, bpf_attach_many(program, &places))))
		return;
	if (count == 1) {
		VEC_PUSH(script->arena, refused, *hooks);
		return;
	}
	places.count = count / 2;
	attach_part(script, program, places, hooks, refused);
	places.addresses += count / 2;
	places.semaphores += count / 2;
	places.cookies += count / 2;
	places.count = count - count / 2;
	attach_part(script, program, places, hooks + count / 2, refused);
}

entry_vec attach_together(struct script *script, const entry_vec *hooks, struct places common,
			  uint64_t base)
{
	size_t count = hooks->count;
	uint64_t *words = ARENA_ARRAY(script->arena, uint64_t, 3 * count);
	entry_vec refused = { 0 };

	if (!count)
		return refused;
	for (size_t i = 0; i < count; i++) {
		words[i] = base + hooks->items[i]->numbers[TAP_BPF_HOOK_OWN];
		words[count + i] = hooks->items[i]->numbers[TAP_BPF_HOOK_OWN + 1];
		words[2 * count + i] = hooks->items[i]->numbers[TAP_BPF_HOOK_LISTENER];
	}
	common.addresses = words;
	common.semaphores = words + count;
	common.cookies = words + 2 * count;
	common.count = count;
	attach_part(script,
		    program_try(script, hooks->items[0]->numbers[TAP_BPF_HOOK_PROGRAM],
				common.path ? ATTACH_MANY_UPROBES : ATTACH_MANY_KPROBES),
		    common, hooks->items, &refused);
	return refused;
}

static bool attach_tracepoint(struct script *script, const struct entry *hook, const char *name)
{
	int program = program_of(script, hook);

	if (program < 0)
		return false;
	if (keep_attachment(script, bpf_attach_tracepoint(program, name)) ||
	    (errno == ENOENT && hook_is(hook, TAP_BPF_IS_OPTIONAL)))
		return true;
	if (errno != ENOENT)
		return explain_refusal(
			arena_printf(script->arena, "attach to the tracepoint %s", name));
	if (!hook_is(hook, TAP_BPF_MAY_BE_MISSING))
		return report_error("this kernel has no %s tracepoint", name);
	report_warning("%s is not in the kernel or in any loaded module, so it will not fire; "
		       "load its module first, or use --runtime=kernel",
		       hook_point(script, hook));
	return true;
}

static bool attach_tracepoints(struct script *script, bool is_early)
{
	EACH_ENTRY(hook, script, TAP_BPF_TRACEPOINT)
	if (hook_is(*hook, TAP_BPF_IS_EARLY) == is_early && !is_stopping(script) &&
	    !attach_tracepoint(script, *hook, (*hook)->texts[0]))
		return false;
	return true;
}

static bool attach_sampler(struct script *script, const struct entry *hook)
{
	const uint64_t *own = hook->numbers + TAP_BPF_HOOK_OWN;
	int pid = hook_is(hook, TAP_BPF_FOLLOWS_TARGET) ? script->target_pid : -1;
	struct perf_event_attr event = {
		.type = own[0],
		.config = own[1],
		.sample_period = own[2],
		.freq = hook_is(hook, TAP_BPF_IS_FREQUENCY),
		.inherit = pid > 0,
	};

	if (program_of(script, hook) < 0)
		return false;

	bool is_open = false;

	errno = ESRCH;
	if (pid > 0)
		is_open = attach_event(script, hook, &event, pid, -1);
	/* A CPU that is offline has no events. */
	for (unsigned cpu = 0; pid < 0 && cpu < script->cpu_count; cpu++) {
		bool is_attached = attach_event(script, hook, &event, pid, (int)cpu);

		if (!is_attached && errno == ENODEV)
			continue;
		is_open = is_attached;
		if (!is_open)
			break;
	}
	return is_open || report_error("cannot open %s: %s (error %d)", hook_point(script, hook),
				       tap_perf_failure(-errno), -errno);
}

bool attach_early_hooks(struct script *script)
{
	struct rlimit files;

	getrlimit(RLIMIT_NOFILE, &files);
	files.rlim_cur = files.rlim_max;
	setrlimit(RLIMIT_NOFILE, &files);
	return attach_tracepoints(script, true);
}

bool attach_hooks(struct script *script)
{
	const entry_vec *timers = &script->entries[TAP_BPF_TIMER];

	if (!attach_kprobes(script) || !attach_uprobes(script) ||
	    !attach_tracepoints(script, false))
		return false;
	EACH_ENTRY(hook, script, TAP_BPF_PERF)
	if (!attach_sampler(script, *hook))
		return false;
	return !timers->count || attach_tracepoint(script, timers->items[0], timer_tracepoint);
}

/* The kernel counts by program, and one program may serve many probes. */
static const char *served_by(struct script *script, uint64_t program)
{
	const char *first = NULL;
	unsigned others = 0;

	for (unsigned kind = TAP_BPF_TRACEPOINT; kind < TAP_BPF_ENTRY_KINDS; kind++) {
		EACH_ENTRY(hook, script, kind)
		{
			const uint64_t *numbers = (*hook)->numbers;

			if (numbers[TAP_BPF_HOOK_PROGRAM] != program &&
			    (kind != TAP_BPF_KPROBE || numbers[TAP_BPF_HOOK_OWN + 2] != program))
				continue;
			others += first != NULL;
			first = first ?: hook_point(script, *hook);
		}
	}
	return others ? arena_printf(script->arena, "%s and %u other probes", first, others)
		      : first;
}

/*
 * A timer that is passed over stays due, so that is no loss, and it is not among the kinds above.
 */
void count_missed(struct script *script)
{
	count_missed_kprobes(script);
	for (size_t i = 0; script->programs && i < script->entries[TAP_BPF_PROGRAM].count; i++) {
		const int *descriptors = script->programs[i].descriptors;
		uint64_t count = bpf_missed_runs(descriptors[0] ?: -1) +
				 bpf_missed_runs(descriptors[1] ?: -1);
		const char *what = count ? served_by(script, i + 1) : NULL;

		if (what)
			VEC_PUSH(script->arena, &script->missed,
				 (struct missed){ what, count, false });
	}
}

struct closing {
	const struct script *script;
	atomic_size_t taken;
};

static void *close_attachments(void *context)
{
	struct closing *closing = context;
	size_t next;

	while ((next = closing->taken++) < closing->script->attachments.count)
		close(closing->script->attachments.items[next]);
	return NULL;
}

/* The kernel waits for grace periods at each, and several threads can share some of them. */
void detach_hooks(struct script *script)
{
	struct closing closing = { .script = script };
	pthread_t threads[MOST_CLOSERS];
	size_t count = 0;

	if (script->attachments.count > SLOW_TO_DETACH)
		report_note("Detaching %zu probes, which takes the kernel a while",
			    script->attachments.count);
	while (count < MOST_CLOSERS && count + 1 < script->attachments.count &&
	       !pthread_create(&threads[count], NULL, close_attachments, &closing))
		count++;
	close_attachments(&closing);
	while (count)
		pthread_join(threads[--count], NULL);
	script->attachments.count = 0;
	remove_kprobes(script);
}
