// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Hooks in programs and libraries: by one link for each file where the kernel can, else one by one.
 */
#include "staprun/base/report.h"
#include "staprun/source/bpf/script.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <stdlib.h>

/* Links to many uprobes came earlier, but at first took a process for its first thread alone. */
#define FIRST_WITH_SHARED_LINKS "6.12"

enum {
	OFFSET = TAP_BPF_HOOK_OWN,
	SEMAPHORE,
	FILE_NUMBER,
	PROCESS,
};

static bool attach_uprobe(struct script *script, const struct entry *hook, const char *path)
{
	static uint32_t type;
	int pid = (int)hook->numbers[PROCESS];

	type = type
		       ?: strtoul(file_text(script, "/sys/bus/event_source/devices/uprobe/type"),
				  NULL, 10);

	struct perf_event_attr event = {
		.type = type,
		.config = hook->numbers[SEMAPHORE] << 32 | hook_is(hook, TAP_BPF_AT_RETURN),
		.config1 = (uintptr_t)path,
		.config2 = hook->numbers[OFFSET],
	};

	errno = ENOSYS;
	return type && attach_event(script, hook, &event, pid ?: -1, pid ? -1 : 0);
}

static bool may_share_link(const struct entry *one, const struct entry *other)
{
	return one->numbers[FILE_NUMBER] == other->numbers[FILE_NUMBER] &&
	       one->numbers[PROCESS] == other->numbers[PROCESS] &&
	       hook_is(one, TAP_BPF_AT_RETURN) == hook_is(other, TAP_BPF_AT_RETURN);
}

/* Takes the first hook out of `hooks`, with all that are like it. */
static entry_vec take_group(struct script *script, entry_vec *hooks)
{
	const struct entry *first = hooks->items[0];
	entry_vec group = { 0 }, rest = { 0 };

	VEC_EACH(hook, hooks)
		VEC_PUSH(script->arena, may_share_link(first, *hook) ? &group : &rest, *hook);
	*hooks = rest;
	return group;
}

static bool attach_group(struct script *script, entry_vec group, entry_vec *refused)
{
	const entry_vec *files = &script->entries[TAP_BPF_USER_FILE];
	const struct entry *first = group.items[0];
	const struct places common = {
		.at_return = hook_is(first, TAP_BPF_AT_RETURN),
		.path = facts_user_file(script,
					files->items[first->numbers[FILE_NUMBER] % files->count]),
		.pid = (int)first->numbers[PROCESS],
	};

	if (!common.path)
		return false;
	if (strverscmp(script->file->release, FIRST_WITH_SHARED_LINKS) >= 0)
		group = attach_together(script, &group, common, 0);
	if (group.count && program_of(script, first) < 0)
		return false;
	VEC_EACH(hook, &group) {
		if (is_stopping(script) || attach_uprobe(script, *hook, common.path))
			continue;
		if (errno == ENOSYS)
			return report_error("probes in programs need CONFIG_UPROBE_EVENTS");
		if (errno == EMFILE || errno == ENOMEM || errno == EPERM || errno == EACCES)
			return explain_refusal(arena_printf(script->arena, "attach %s",
							    hook_point(script, *hook)));
		VEC_PUSH(script->arena, refused, *hook);
	}
	return true;
}

bool attach_uprobes(struct script *script)
{
	entry_vec hooks = script->entries[TAP_BPF_UPROBE], refused = { 0 };
	size_t total = hooks.count;

	while (hooks.count)
		if (!attach_group(script, take_group(script, &hooks), &refused))
			return false;
	if (!refused.count)
		return true;

	const char *text = arena_printf(
		script->arena,
		"the kernel refused %zu of %zu user-space probes, such as %s; it cannot probe every instruction",
		refused.count, total, hook_point(script, refused.items[0]));

	report_text(refused.count < total ? REPORT_WARNING : REPORT_ERROR, text);
	return refused.count < total;
}
