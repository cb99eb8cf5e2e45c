// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Hooks in the kernel's code: by fentry where there is a program for it, many by one link where the
 * kernel can, and the rest as kprobes. Those are defined in tracefs, which alone takes a number of
 * calls to follow and tells what was missed. It is mounted where nobody else sees it.
 */
#include "common/text.h"
#include "staprun/base/report.h"
#include "staprun/source/bpf/script.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <linux/perf_event.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

/* These calls have the same numbers on both architectures, and older C libraries lack them. */
enum {
	CALL_FSOPEN = 430,
	CALL_FSCONFIG,
	CALL_FSMOUNT,
	CLOSE_ON_EXEC = 1,
	CREATE_FILE_SYSTEM = 6,

	LISTED_REFUSALS = 3,
	MOST_ACTIVE = 4096, /* the kernel's limit */
	/* No run takes so long between defining a probe and using it. */
	SECONDS_TO_ATTACH = 10,
};

#define GROUP "tap_probes"

static int mount_tracefs(void)
{
	int system = (int)syscall(CALL_FSOPEN, "tracefs", CLOSE_ON_EXEC), root = -1;

	if (system < 0)
		return -1;
	if (!syscall(CALL_FSCONFIG, system, CREATE_FILE_SYSTEM, NULL, NULL, 0))
		root = (int)syscall(CALL_FSMOUNT, system, CLOSE_ON_EXEC, 0);
	close(system);
	return root;
}

static const char *tracefs_text(struct script *script, const char *name)
{
	return file_text(script,
			 arena_printf(script->arena, "/proc/self/fd/%d/%s", script->tracefs, name));
}

static bool tell_tracefs(const struct script *script, const char *command)
{
	int file = openat(script->tracefs, "kprobe_events", O_WRONLY | O_APPEND | O_CLOEXEC);
	bool is_taken = file >= 0 && write(file, command, strlen(command)) > 0;
	int error = errno;

	if (file >= 0)
		close(file);
	errno = error;
	return is_taken;
}

/*
 * A probe is named tRUN_TIME_HOOK. Besides this run's, this removes those that a killed run has
 * left, which are disarmed. The kernel refuses to remove one that is in use.
 */
static void remove_unused(struct script *script)
{
	const char *at = tracefs_text(script, "kprobe_events");

	while ((at = strstr(at, ":" GROUP "/t"))) {
		char *rest;
		uint64_t run = strtoull(at + strlen(":" GROUP "/t"), &rest, 10);
		uint64_t defined_at = strtoull(rest + 1, NULL, 10);

		if (run == script->started_at ||
		    defined_at + SECONDS_TO_ATTACH <
			    clock_nanoseconds(CLOCK_MONOTONIC) / 1000000000)
			tell_tracefs(script, arena_printf(script->arena, "-%.*s",
							  (int)strcspn(at, " "), at));
		at = rest;
	}
}

static bool open_tracefs(struct script *script)
{
	int root = mount_tracefs();

	if (root < 0)
		root = open("/sys/kernel/tracing", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (root < 0 || faccessat(root, "kprobe_events", W_OK, 0)) {
		if (root >= 0)
			close(root);
		return report_error(
			"probes in the kernel's code need CONFIG_KPROBE_EVENTS, and tracefs on /sys/kernel/tracing or the right to mount it");
	}
	script->tracefs = root;
	script->started_at = clock_nanoseconds(CLOCK_MONOTONIC);
	remove_unused(script);
	return true;
}

/* Looking a name up takes the kernel far longer than an address does. */
static const char *place_of(struct script *script, const struct entry *hook)
{
	uint64_t offset = hook->numbers[TAP_BPF_HOOK_OWN];
	const char *module = hook->texts[0], *symbol = hook->texts[1];

	if (*module && !*symbol) {
		const struct tap_bpf_listener *listener =
			memory_at(script, hook->numbers[TAP_BPF_HOOK_LISTENER]);
		uint64_t base = *(uint64_t *)memory_at(script, listener->section);

		return base ? arena_printf(script->arena, "%#" PRIx64, base + offset) : NULL;
	}
	if (!*symbol && script->run->kernel_base)
		return arena_printf(script->arena, "%#" PRIx64, script->run->kernel_base + offset);
	return arena_printf(script->arena, "%s%s%s+%" PRIu64, module, *module ? ":" : "",
			    *symbol ? symbol : TAP_BPF_KERNEL_BASE, offset);
}

/* Returns the probe's name, or NULL with errno set. */
static const char *define_kprobe(struct script *script, const struct entry *hook, uint64_t time)
{
	struct arena *arena = script->arena;
	const char *name =
		arena_printf(arena, GROUP "/t%" PRIu64 "_%" PRIu64 "_%" PRIu64, script->started_at,
			     time, hook->numbers[TAP_BPF_HOOK_LISTENER]);
	const char *kind =
		hook_is(hook, TAP_BPF_AT_RETURN)
			? arena_printf(arena, "r%" PRIu64,
				       smaller(hook->numbers[TAP_BPF_HOOK_OWN + 1], MOST_ACTIVE))
			: "p";
	const char *place = place_of(script, hook);

	errno = place ? EINVAL : ENXIO;
	return place && !strpbrk(place, " \t\n#") &&
			       tell_tracefs(script,
					    arena_printf(arena, "%s:%s %s", kind, name, place))
		       ? name
		       : NULL;
}

static bool attach_kprobe(struct script *script, const struct entry *hook)
{
	const char *name =
		define_kprobe(script, hook, clock_nanoseconds(CLOCK_MONOTONIC) / 1000000000);
	const char *id =
		name ? tracefs_text(script, arena_printf(script->arena, "events/%s/id", name))
		     : NULL;
	struct perf_event_attr event = { .type = PERF_TYPE_TRACEPOINT };

	if (!id)
		return false;
	event.config = strtoull(id, NULL, 10);
	if (*hook->texts[0] &&
	    access(arena_printf(script->arena, "/sys/module/%s/sections", hook->texts[0]), F_OK))
		VEC_PUSH(script->arena, &script->waiting_kprobes, hook);
	return attach_event(script, hook, &event, -1, 0);
}

static bool attach_by_fentry(struct script *script, const struct entry *hook)
{
	uint64_t number = hook->numbers[TAP_BPF_HOOK_OWN + 2];
	int program = number ? program_try(script, number, 0) : -1;

	return program >= 0 && keep_attachment(script, bpf_attach_tracepoint(program, NULL));
}

static bool attach_singly(struct script *script, const entry_vec *hooks)
{
	size_t total = script->entries[TAP_BPF_KPROBE].count, refused = 0;

	if (hooks->count && (program_of(script, hooks->items[0]) < 0 || !open_tracefs(script)))
		return false;
	VEC_EACH(hook, hooks) {
		if (is_stopping(script) || attach_kprobe(script, *hook))
			continue;
		if (errno == EMFILE || errno == ENOMEM || errno == EPERM)
			return explain_refusal(arena_printf(script->arena, "attach %s",
							    hook_point(script, *hook)));
		(++refused > LISTED_REFUSALS ? report_verbose : report_warning)(
			"the kernel refused %s: %s", hook_point(script, *hook),
			errno == ENOENT ? "it has no such function"
			: errno == ENXIO
				? "its name is not unique, so its module must be loaded first"
				: "BPF may not probe that code");
	}
	if (refused > LISTED_REFUSALS)
		report_warning("the kernel has refused %zu of %zu probes; -v lists them", refused,
			       total);
	return !refused || refused < total ||
	       report_error("the kernel refused every probe in its code; probe a caller instead");
}

bool attach_kprobes(struct script *script)
{
	entry_vec single = { 0 }, shared[2] = { 0 };

	EACH_ENTRY(hook, script, TAP_BPF_KPROBE)
	{
		if (hook_is(*hook, TAP_BPF_MAY_SHARE_LINK) && script->run->kernel_base)
			VEC_PUSH(script->arena, &shared[hook_is(*hook, TAP_BPF_AT_RETURN)], *hook);
		else if (!attach_by_fentry(script, *hook))
			VEC_PUSH(script->arena, &single, *hook);
	}
	for (unsigned at_return = 0; at_return < 2; at_return++) {
		entry_vec refused = attach_together(script, &shared[at_return],
						    (struct places){ .at_return = at_return },
						    script->run->kernel_base);

		VEC_EACH(hook, &refused)
			VEC_PUSH(script->arena, &single, *hook);
	}
	return attach_singly(script, &single);
}

/*
 * The kernel tells nobody if it refuses a probe when its module comes. So for one that has never
 * fired, it is asked again. It judges by the function, so one question serves for all in that.
 */
static void check_silent_probe(struct script *script, uint64_t listener, entry_vec *asked)
{
	const struct entry *silent = NULL;

	VEC_EACH(hook, &script->waiting_kprobes)
		if ((*hook)->numbers[TAP_BPF_HOOK_LISTENER] == listener)
			silent = *hook;
	VEC_EACH(hook, asked)
		if (silent && text_equal((*hook)->texts[0], silent->texts[0]) &&
		    text_equal((*hook)->texts[1], silent->texts[1]))
			return;
	if (!silent)
		return;
	VEC_PUSH(script->arena, asked, silent);
	if (!define_kprobe(script, silent, 0) && errno == EINVAL)
		report_warning(
			"the kernel refused the probes in %s of module %s: BPF may not probe that code",
			silent->texts[1], silent->texts[0]);
}

/* Each line has a probe's name, its hits and its misses. */
void count_missed_kprobes(struct script *script)
{
	const char *at = script->tracefs ? tracefs_text(script, "kprobe_profile") : "";
	const char *own = arena_printf(script->arena, " t%" PRIu64 "_", script->started_at);
	entry_vec asked = { 0 };
	char *rest;

	for (; (at = strstr(at, own)); at = rest) {
		uint64_t listener = strtoull(strchrnul(at + strlen(own), '_') + 1, &rest, 10);

		if (!strtoull(rest, &rest, 10))
			check_silent_probe(script, listener, &asked);

		struct missed missed = { listener_point(script, listener),
					 strtoull(rest, &rest, 10), true };

		if (missed.count)
			VEC_PUSH(script->arena, &script->missed, missed);
	}
}

void remove_kprobes(struct script *script)
{
	if (!script->tracefs)
		return;
	remove_unused(script);
	close(script->tracefs);
	script->tracefs = 0;
}
