// SPDX-License-Identifier: GPL-2.0-or-later
/* For each kind of site, the mechanism that arms it and the record which that mechanism reads. */
#include "backend/module/records/parts.h"
#include "debuginfo/elf/program.h"
#include "tap/kprobe.h"
#include "tap/lifecycle.h"
#include "tap/netfilter.h"
#include "tap/perf.h"
#include "tap/procfs.h"
#include "tap/syscall.h"
#include "tap/timer.h"
#include "tap/tracepoint.h"
#include "tap/user.h"
#include "tap/watchpoint.h"

static const struct datum *describe_lifecycle(struct records *records, const struct site *any)
{
	const struct lifecycle_site *site = &any->lifecycle;
	RECORD(record, records->arena, "tap/lifecycle.h", struct tap_lifecycle_site);

	SET(record, moment, site->moment);
	SET(record, order, site->order);
	return record.datum;
}

static const struct datum *describe_timer(struct records *records, const struct site *any)
{
	const struct timer_site *site = &any->timer;
	RECORD(record, records->arena, "tap/timer.h", struct tap_timer_site);

	SET(record, period, site->period);
	SET(record, spread, site->spread);
	SET(record, counts_jiffies, site->counts_jiffies);
	return record.datum;
}

const struct datum *describe_perf_event(struct arena *arena, const struct perf_site *site)
{
	RECORD(record, arena, "tap/perf.h", struct tap_perf_event);

	SET(record, type, site->type);
	SET(record, config, site->config);
	if (!site->is_profile)
		SET(record, period_is_frequency, site->period_is_frequency);
	if (site->period)
		SET(record, period, site->period);
	if (site->program)
		SET(record, program, site->program);
	if (site->follows_target)
		SET(record, follows_target, site->follows_target);
	SET(record, point, site->point);
	return record.datum;
}

static const struct datum *describe_perf(struct records *records, const struct site *any)
{
	return describe_perf_event(records->arena, &any->perf);
}

static const struct datum *describe_procfs(struct records *records, const struct site *any)
{
	const struct procfs_site *site = &any->procfs;
	RECORD(record, records->arena, "tap/procfs.h", struct tap_procfs_site);

	SET(record, path, site->path);
	SET(record, mode, site->mode);
	SET(record, size, site->size);
	SET(record, is_write, site->is_write);
	return record.datum;
}

static const struct datum *describe_callers(struct records *records,
					    const struct kernel_code_site *site)
{
	struct arena *arena = records->arena;
	struct datum *ranges = ARRAY_OF(arena, "tap/kprobe.h", struct tap_code_range);
	RECORD(record, arena, "tap/kprobe.h", struct tap_callers);

	VEC_EACH(caller, &site->callers) {
		RECORD(range, arena, "tap/kprobe.h", struct tap_code_range);

		SET_LOCATION(range, caller->start);
		SET(range, size, caller->size);
		datum_append(arena, ranges, range.datum);
	}
	SET_LINK(record, match, datum_symbol(arena, "tap_called_from"));
	SET_LINK(record, ranges, ranges);
	SET(record, count, ranges->fields.count);
	VEC_PUSH(arena, &records->units, "builtins/callers");
	return record.datum;
}

static const struct datum *describe_kernel_code(struct records *records, const struct site *any)
{
	const struct kernel_code_site *site = &any->kernel_code;
	RECORD(record, records->arena, "tap/kprobe.h", struct tap_kprobe_site);

	SET_LOCATION(record, site->location);
	SET(record, kind, site->kind);
	if (site->is_clone)
		SET(record, is_clone, site->is_clone);
	if (site->checks_callers)
		SET_LINK(record, callers, describe_callers(records, site));
	if (site->symbol)
		SET(record, symbol, site->symbol);
	if (site->max_active)
		SET(record, max_active, site->max_active);
	if (site->result_size)
		SET(record, result_size, site->result_size);
	return record.datum;
}

/* Defines a callback of the kernel's own type, which lays out its arguments as words. */
static const char *define_callback(struct records *records,
				   const struct tracepoint_signature *signature)
{
	struct arena *arena = records->arena;
	struct buffer parameters = { .arena = arena }, body = { .arena = arena };

	VEC_EACH(declaration, &signature->declarations)
		map_add(arena, &records->definitions, *declaration);
	buffer_add_text(&parameters, "void *site");
	buffer_printf(&body, "\tunsigned long words[%u];\n\n", signature->word_count);
	VEC_EACH(parameter, &signature->parameters) {
		buffer_printf(&parameters, ", %s a%u", parameter->c_type, parameter->word);
		buffer_printf(
			&body,
			parameter->fits_word
				? "\twords[%1$u] = (unsigned long)a%1$u;\n"
				: "\t__builtin_memcpy(&words[%1$u], &a%1$u, sizeof(a%1$u));\n",
			parameter->word);
	}

	const char *key = buffer_text(&parameters), *name = map_get(&records->callbacks, key);

	if (name)
		return name;
	name = arena_printf(arena, "callback_%zu", records->callbacks.entries.count);
	map_put(arena, &records->callbacks, key, name);
	map_add(arena, &records->definitions,
		arena_printf(arena,
			     "\nstatic void %s(%s)\n{\n%s\ttap_tracepoint_hit(site, words);\n}\n",
			     name, key, buffer_text(&body)));
	return name;
}

static const struct datum *describe_tracepoint(struct records *records, const struct site *any)
{
	const struct tracepoint_site *site = &any->tracepoint;
	RECORD(record, records->arena, "tap/tracepoint.h", struct tap_tracepoint_site);

	SET(record, name, site->name);
	if (site->module)
		SET(record, module, site->module);
	if (site->is_unconfirmed) {
		SET(record, is_unconfirmed, site->is_unconfirmed);
		SET(record, is_optional, site->is_optional);
	}
	if (site->signature)
		SET_LINK(record, callback,
			 datum_symbol(records->arena, define_callback(records, site->signature)));
	else if (site->words_read > TAP_TRACEPOINT_FEW_WORDS)
		SET(record, reads_many_words, true);
	return record.datum;
}

static const struct datum *describe_watchpoint(struct records *records, const struct site *any)
{
	const struct watchpoint_site *site = &any->watchpoint;
	RECORD(record, records->arena, "tap/watchpoint.h", struct tap_watchpoint_site);

	SET_LOCATION(record, site->location);
	SET(record, length, site->length);
	SET(record, sees_reads, site->sees_reads);
	SET(record, is_in_process, site->is_in_process);
	return record.datum;
}

static const struct datum *describe_netfilter(struct records *records, const struct site *any)
{
	const struct netfilter_site *site = &any->netfilter;
	RECORD(record, records->arena, "tap/netfilter.h", struct tap_netfilter_site);

	SET(record, family, site->family);
	SET(record, hook, site->hook);
	SET(record, priority, site->priority);
	return record.datum;
}

/* Sites that share a filter share its record, and so the runtime's work on it. */
const struct datum *describe_filter(struct records *records, const struct task_filter *filter)
{
	const struct datum *known = shared_record(records, filter);

	if (known)
		return known;
	RECORD(record, records->arena, "tap/task_filter.h", struct tap_task_filter);

	if (filter->path)
		SET(record, path, filter->path);
	SET(record, pid, filter->pid);
	return share_record(records, filter, record.datum);
}

static const struct datum *describe_syscall(struct records *records, const struct site *any)
{
	const struct syscall_site *site = &any->syscall;
	RECORD(record, records->arena, "tap/syscall.h", struct tap_syscall_site);

	SET(record, index, site->index);
	SET(record, selection, site->selection);
	SET(record, is_return, site->is_return);
	SET(record, is_synonym, site->is_synonym);
	SET(record, compat_only, site->compat_only);
	if (site->filter)
		SET_LINK(record, task, describe_filter(records, site->filter));
	SET(record, probe, site->probe);
	return record.datum;
}

static const struct datum *describe_user_code(struct records *records, const struct site *any)
{
	const struct user_code_site *site = &any->user_code;
	struct image *image = records->program->user_images.items[site->image]->image;
	RECORD(record, records->arena, "tap/user.h", struct tap_uprobe_site);

	SET_LINK(record, filter, describe_filter(records, site->filter));
	SET(record, image, site->image);
	SET_LINK(record, spot, describe_spot(records, &site->spot));
	SET(record, is_entry, site->is_entry);
	SET(record, link_register, image->arch->elf.link_register);
	if (site->semaphore)
		SET(record, semaphore, site->semaphore);
	if (site->return_way)
		SET(record, return_way, site->return_way);
	if (site->return_way && program_is_go(image))
		SET(record, goroutine_register, go_goroutine_register(image));
	if (site->tolerates_trampoline && image->arch->flow.may_step_badly)
		SET(record, tolerates_trampoline, true);
	if (site->exits.count) {
		SET_LINK(record, exits, describe_spots(records, &site->exits));
		SET(record, exit_count, site->exits.count);
	}
	if (site->has_own_convention)
		SET(record, has_own_convention, true);
	if (site->has_own_convention && program_is_go(image) && !image->arch->go_calls)
		SET(record, returns_on_stack, true);
	if (site->turns.count) {
		SET_LINK(record, turns, describe_spots(records, &site->turns));
		SET(record, turn_count, site->turns.count);
	}
	if (site->loop_exits.count) {
		SET_LINK(record, loop_exits, describe_spots(records, &site->loop_exits));
		SET(record, loop_exit_count, site->loop_exits.count);
	}
	if (site->body) {
		SET_LINK(record, body, describe_spot(records, site->body));
		SET(record, body_register, site->body_register);
		SET(record, body_offset, site->body_offset);
	}
	if (site->checks_caller) {
		SET(record, caller, site->caller);
		SET(record, caller_size, site->caller_size);
	}
	return record.datum;
}

static const struct datum *describe_process(struct records *records, const struct site *any)
{
	const struct process_site *site = &any->process;
	RECORD(record, records->arena, "tap/user.h", struct tap_process_site);

	SET_LINK(record, filter, describe_filter(records, site->filter));
	SET(record, event, site->event);
	return record.datum;
}

static const struct {
	struct mechanism mechanism;
	const struct datum *(*describe)(struct records *records, const struct site *site);
} kinds[SITE_KINDS] = {
	[SITE_LIFECYCLE] = { { "tap_lifecycle_mechanism", "probes/lifecycle" },
			     describe_lifecycle },
	[SITE_TIMER] = { { "tap_timer_mechanism", "probes/timer" }, describe_timer },
	[SITE_PERF] = { { "tap_perf_mechanism", "probes/perf" }, describe_perf },
	[SITE_PROCFS] = { { "tap_procfs_mechanism", "probes/procfs" }, describe_procfs },
	[SITE_KERNEL_CODE] = { { "tap_kprobe_mechanism", "probes/kernel/kprobe" },
			       describe_kernel_code },
	[SITE_TRACEPOINT] = { { "tap_tracepoint_mechanism", "probes/kernel/tracepoint" },
			      describe_tracepoint },
	[SITE_WATCHPOINT] = { { "tap_watchpoint_mechanism", "probes/kernel/watchpoint" },
			      describe_watchpoint },
	[SITE_NETFILTER] = { { "tap_netfilter_mechanism", "probes/kernel/netfilter" },
			     describe_netfilter },
	[SITE_SYSCALL] = { { "tap_syscall_mechanism", "probes/syscall/syscall" },
			   describe_syscall },
	[SITE_USER_CODE] = { { "tap_uprobe_mechanism", "probes/user/code" }, describe_user_code },
	[SITE_PROCESS] = { { "tap_process_mechanism", "probes/user/process" }, describe_process },
};

const struct mechanism *mechanism_of(enum site_kind kind)
{
	return &kinds[kind].mechanism;
}

const struct datum *describe_site(struct records *records, const struct site *site)
{
	return kinds[site->kind].describe(records, site);
}
