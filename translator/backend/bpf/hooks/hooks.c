// SPDX-License-Identifier: GPL-2.0-or-later
/* The order in which a script's hooks are made, their listeners, and the small families. */
#include "backend/bpf/hooks/hooks.h"

#include <inttypes.h>
#include <stdlib.h>

#include "common/text.h"
#include "tap/context.h"

enum {
	CALL_BUCKET_BITS = 10,
	LARGEST_CALL_TABLE = 16 << 20,
	MOST_PROCESSES = 1 << 22,
};

static const struct {
	const char *points, *why;
} refused_families[SITE_KINDS] = {
#define FAMILY(kind, points, why) [kind] = { points, why },
#include "bpf/families.def"
};

static const char *key_of(const struct planner *planner, const void *thing)
{
	return arena_printf(planner->arena, "%p", thing);
}

static void place_sites(struct planner *planner)
{
	struct object *object = planner->object;
	size_t count = object->program->sites.count;
	struct tap_bpf_site *records = ARENA_ARRAY(planner->arena, struct tap_bpf_site, count);

	for (size_t i = 0; i < count; i++) {
		const struct site *site = object->program->sites.items[i];

		if (refused_families[site->kind].points)
			refuse(object, site->location, site->point,
			       refused_families[site->kind].why);
		records[i].point = memory_string(&object->memory, site->point);
		records[i].alias = memory_string(&object->memory, site->name ?: site->point);
		records[i].function_name = memory_string(&object->memory, site->function);
		map_put(planner->arena, &planner->site_numbers, key_of(planner, site), (void *)i);
	}
	planner->sites = memory_record(&object->memory, records, count * sizeof(*records), false);
	object_add(object,
		   (struct tap_bpf_entry){ TAP_BPF_SITES, .numbers = { planner->sites, count } },
		   NULL);
}

struct hook *hook_at(struct planner *planner, struct hook_set *set, const char *place,
		     enum tap_bpf_entry_kind kind)
{
	struct hook *hook = map_get(&set->by_place, place);

	if (!hook) {
		hook = ARENA_NEW(planner->arena, struct hook);
		hook->entry.kind = kind;
		map_put(planner->arena, &set->by_place, place, hook);
		VEC_PUSH(planner->arena, &set->hooks, hook);
	}
	return hook;
}

struct listener listener_for(struct planner *planner, const struct site *site, enum role role)
{
	size_t number = (size_t)map_get(&planner->site_numbers, key_of(planner, site));

	return (struct listener){
		.site = site,
		.handler = role == ROLE_HIT || role == ROLE_RETURN  ? site->handler
			   : role == ROLE_CALL || role == ROLE_BODY ? site->handler->entry
								    : NULL,
		.record = { .site = planner->sites + number * sizeof(struct tap_bpf_site),
			    .identity = number,
			    .role = role,
			    .quirks = text_ends_with(site->point, ".return") ? QUIRK_SAYS_RETURN
									     : 0 },
	};
}

uint64_t place_listeners(struct planner *planner, const listener_vec *listeners)
{
	uint64_t following = 0;

	for (size_t i = listeners->count; i--;) {
		const struct listener *listener = &listeners->items[i];
		struct tap_bpf_listener record = listener->record;

		record.following = following;
		record.handler = listener->handler ? listener->handler->index + 1 : 0;
		following = memory_record(&planner->object->memory, &record, sizeof(record), true);
	}
	return following;
}

uint64_t place_filter(struct planner *planner, const struct task_filter *filter)
{
	struct object *object = planner->object;
	const char *key = arena_printf(planner->arena, "%d %s", filter->pid, filter->path ?: "");
	const struct tap_bpf_filter record = { .process = filter->pid };
	uintptr_t address = (uintptr_t)map_get(&planner->filters, key);

	if (address)
		return address;
	address = memory_record(&object->memory, &record, sizeof(record), false);
	map_put(planner->arena, &planner->filters, key, (void *)address);
	VEC_PUSH(planner->arena, &planner->filter_list, address);
	object_add_texts(object, (struct tap_bpf_entry){ TAP_BPF_FILTER, .numbers = { address } },
			 TEXTS(filter->path && !filter->pid ? filter->path : ""));
	return address;
}

uint64_t saved_size(const struct planner *planner, const struct site *site)
{
	return saved_bytes(planner->object, &site->handler->saved, site->handler->saved.count);
}

void keep_for_return(struct planner *planner, uint64_t bytes)
{
	planner->pairs_calls = true;
	planner->call_bytes = larger(planner->call_bytes, bytes);
}

static void place_calls(struct planner *planner)
{
	struct object *object = planner->object;
	uint64_t bytes = sizeof(struct call_record) + planner->call_bytes;
	int bits = planner->pairs_calls ? CALL_BUCKET_BITS : 1;

	while (bits > 1 && bytes * CALL_WAYS << bits > LARGEST_CALL_TABLE)
		bits--;
	name_define(object, "CALLER_MARKS",
		    planner->pairs_user_calls
			    ? (int64_t)memory_zeros(&object->memory, CALLER_MARK_COUNT)
			    : 0);
	name_define(object, "CALL_BITS", bits);
	name_define(object, "CALL_BYTES", (int64_t)bytes);
	name_define(object, "CALL_KEYS",
		    (int64_t)memory_zeros(&object->memory, sizeof(uint64_t) * CALL_WAYS << bits));
	name_define(object, "CALL_RECORDS",
		    (int64_t)memory_zeros(&object->memory, bytes * CALL_WAYS << bits));
}

void add_hook_program(struct planner *planner, struct program_plan plan)
{
	unsigned program = plan.hook_count ? write_program(planner, &plan) : 0;
	struct object *object = planner->object;
	struct map points = { 0 };

	for (size_t i = 0; program && i < plan.hook_count; i++) {
		struct hook *hook = plan.hooks[i];

		hook->entry.numbers[TAP_BPF_HOOK_PROGRAM] = program;
		if (!plan.has_routes)
			hook->entry.numbers[TAP_BPF_HOOK_LISTENER] =
				place_listeners(planner, &hook->listeners);
		object_add_texts(object, hook->entry, hook->texts);
		VEC_EACH(listener, &hook->listeners)
			map_add(planner->arena, &points, listener->site->point);
	}
	MAP_EACH(point, &points)
		buffer_printf(&object->listing, "# program %u serves %s\n", program, point->key);
	buffer_add_text(&object->listing, program ? "\n" : "");
}

static void add_raw_program(struct planner *planner, struct hook *hook, struct program_plan plan)
{
	plan.type = BPF_PROG_TYPE_RAW_TRACEPOINT;
	plan.hooks = &hook;
	plan.hook_count = 1;
	add_hook_program(planner, plan);
}

void add_own_tracepoint(struct planner *planner, const char *name, const char *entry)
{
	struct hook hook = { .entry.kind = TAP_BPF_TRACEPOINT, .texts = { name } };

	hook.entry.numbers[TAP_BPF_HOOK_FLAGS] = TAP_BPF_IS_EARLY;
	add_raw_program(
		planner, &hook,
		(struct program_plan){
			.mechanism = "OWN",
			.entry = entry,
			.title = arena_printf(planner->arena, "the runtime's use of %s", name),
			.ignores_gate = true });
}

static void add_tracepoints(struct planner *planner)
{
	struct hook_set set = { 0 };

	VEC_EACH(each, &planner->object->program->sites) {
		const struct tracepoint_site *site = &(*each)->tracepoint;

		if ((*each)->kind != SITE_TRACEPOINT)
			continue;

		struct hook *hook = hook_at(planner, &set, site->name, TAP_BPF_TRACEPOINT);

		hook->texts[0] = site->name;
		hook->entry.numbers[TAP_BPF_HOOK_FLAGS] =
			site->is_unconfirmed && site->is_optional ? TAP_BPF_IS_OPTIONAL
			: site->is_unconfirmed || site->module	  ? TAP_BPF_MAY_BE_MISSING
								  : 0;
		VEC_PUSH(planner->arena, &hook->listeners, listener_for(planner, *each, ROLE_HIT));
	}
	VEC_EACH(hook, &set.hooks)
		add_raw_program(planner, *hook,
				(struct program_plan){ .mechanism = "TRACEPOINT",
						       .entry = "run_listeners",
						       .title = (*hook)->texts[0] });
}

/* Each site of such a kind is a hook by itself. */
static struct hook *own_hook(struct planner *planner, struct hook_set *set, const struct site *site,
			     enum tap_bpf_entry_kind kind)
{
	struct hook *hook = hook_at(planner, set, key_of(planner, site), kind);

	VEC_PUSH(planner->arena, &hook->listeners, listener_for(planner, site, ROLE_HIT));
	return hook;
}

static void add_samples(struct planner *planner)
{
	struct hook_set set = { 0 };

	VEC_EACH(each, &planner->object->program->sites) {
		const struct perf_site *site = &(*each)->perf;

		if ((*each)->kind != SITE_PERF)
			continue;

		struct hook *hook = own_hook(planner, &set, *each, TAP_BPF_PERF);
		uint64_t *numbers = hook->entry.numbers;

		numbers[TAP_BPF_HOOK_FLAGS] =
			(site->period_is_frequency ? TAP_BPF_IS_FREQUENCY : 0) |
			(site->follows_target ? TAP_BPF_FOLLOWS_TARGET : 0);
		numbers[TAP_BPF_HOOK_OWN] = site->type;
		numbers[TAP_BPF_HOOK_OWN + 1] = site->config;
		numbers[TAP_BPF_HOOK_OWN + 2] = site->period;
		if (!site->program)
			continue;
		hook->listeners.items->record.quirks |= QUIRK_IS_FILTERED;
		hook->listeners.items->record.filter =
			place_filter(planner, &(struct task_filter){ .path = site->program });
	}
	add_hook_program(planner, (struct program_plan){ BPF_PROG_TYPE_PERF_EVENT, "SAMPLE",
							 "on_sample", "samples", set.hooks.items,
							 .hook_count = set.hooks.count });
}

/*
 * The program runs at every expiry of the kernel's timers, and looks whether one of these is due.
 */
static void add_timers(struct planner *planner)
{
	struct object *object = planner->object;
	struct hook_set set = { 0 };
	uint64_t next = 0;
	int64_t hz;

	name_look_up(object, "HZ", &hz);
	for (size_t i = object->program->sites.count; i--;) {
		const struct site *site = object->program->sites.items[i];

		if (site->kind != SITE_TIMER)
			continue;

		struct hook *hook = own_hook(planner, &set, site, TAP_BPF_TIMER);
		uint64_t unit = site->timer.counts_jiffies ? (1000000000 + hz / 2) / (hz ?: 1) : 1;

		hook->listeners.items->record.locks =
			lock_list(object, &object->analysis->handlers[site->handler->index]);

		const struct tap_bpf_timer timer = {
			.next_timer = next,
			.period = site->timer.period,
			.spread = site->timer.spread,
			.tick = unit,
			.timer_listener = place_listeners(planner, &hook->listeners),
		};

		next = memory_record(&object->memory, &timer, sizeof(timer), false);
		hook->entry.numbers[TAP_BPF_HOOK_OWN] = next;
	}
	name_define(object, "TIMERS", (int64_t)next);
	add_hook_program(planner, (struct program_plan){ BPF_PROG_TYPE_RAW_TRACEPOINT, "TIMER",
							 "on_expiry", "timers", set.hooks.items,
							 .hook_count = set.hooks.count });
}

static int by_order(const void *left, const void *right)
{
	const struct listener *a = (*(struct hook *const *)left)->listeners.items;
	const struct listener *b = (*(struct hook *const *)right)->listeners.items;

	if (a->site->lifecycle.order != b->site->lifecycle.order)
		return a->site->lifecycle.order < b->site->lifecycle.order ? -1 : 1;
	return a->record.identity < b->record.identity ? -1 : 1;
}

/* Each moment has a program, so that the first event does not wait for the report's checking. */
static void add_moment(struct planner *planner, enum tap_moment moment, const char *title)
{
	struct object *object = planner->object;
	int64_t actions = object->limits->max_action_interruptible;
	struct hook_set set = { 0 };

	VEC_EACH(site, &object->program->sites)
		if ((*site)->kind == SITE_LIFECYCLE && (*site)->lifecycle.moment == moment)
			own_hook(planner, &set, *site, TAP_BPF_LIFECYCLE)
				->entry.numbers[TAP_BPF_HOOK_OWN] = moment;
	if (set.hooks.count)
		qsort(set.hooks.items, set.hooks.count, sizeof(struct hook *), by_order);
	name_define(object, "LONE_ACTIONS",
		    actions + (moment == TAP_BEGIN ? 0 : (int64_t)end_actions(object->analysis)));
	add_hook_program(planner, (struct program_plan){ BPF_PROG_TYPE_RAW_TRACEPOINT, "ALONE",
							 "run_alone", title, set.hooks.items,
							 set.hooks.count, .is_alone = true });
}

static bool calls_builtin(const struct node *node, const char *prefix)
{
	if (builtin_of(node) && text_starts_with(builtin_of(node)->name, prefix))
		return true;
	NODE_EACH_KID(kid, node)
		if (calls_builtin(*kid, prefix))
			return true;
	return false;
}

static void place_target_tree(struct planner *planner)
{
	struct object *object = planner->object;

	VEC_EACH(each, &object->analysis->callees_first)
		planner->follows_target |= calls_builtin((*each)->function ? (*each)->function->body
									   : (*each)->handler->body,
							 "target_set_");
	name_define(object, "MOST_PROCESSES", MOST_PROCESSES);
	name_define(object, "TARGET_TREE",
		    planner->follows_target
			    ? (int64_t)memory_zeros(&object->memory, MOST_PROCESSES / 8)
			    : 0);
}

/* This goes last, since it prepares only what the other programs have turned out to use. */
static void add_set_up(struct planner *planner)
{
	struct object *object = planner->object;
	struct hook hook = { .entry.kind = TAP_BPF_SET_UP };
	bool has_filters = planner->filter_list.count;

	VEC_PUSH(planner->arena, &planner->filter_list, 0);
	name_define(object, "FILTERS",
		    has_filters ? (int64_t)memory_record(
					  &object->memory, planner->filter_list.items,
					  planner->filter_list.count * sizeof(uint64_t), true)
				: 0);
	if (planner->follows_target || planner->pairs_user_calls)
		add_own_tracepoint(planner, "sched_process_fork", "on_fork");
	add_raw_program(planner, &hook,
			(struct program_plan){ .mechanism = "OWN",
					       .entry = "set_up",
					       .title = "the runtime's preparations",
					       .is_alone = true });
}

void add_hooks(struct object *object)
{
	struct planner planner = { object, .arena = object->arena };
	unsigned errors = object->diag->error_count;

	place_sites(&planner);
	place_sections(&planner);

	struct hook_set kernel = gather_kernel_hooks(&planner), user = gather_user_hooks(&planner);
	struct syscall_hooks syscalls = gather_syscall_hooks(&planner);

	if (object->diag->error_count > errors)
		return;
	place_calls(&planner);
	place_target_tree(&planner);
	add_user_files(&planner);
	place_user_tables(object);
	add_moment(&planner, TAP_BEGIN, "begin");
	add_kernel_hooks(&planner, &kernel);
	add_hook_program(&planner,
			 (struct program_plan){ BPF_PROG_TYPE_KPROBE, "USER_CODE", "on_user_code",
						"code in programs", user.hooks.items,
						.hook_count = user.hooks.count });
	add_syscall_hooks(&planner, &syscalls);
	add_tracepoints(&planner);
	add_samples(&planner);
	add_timers(&planner);
	add_moment(&planner, TAP_END, "end");
	add_moment(&planner, TAP_ON_ERROR, "error");
	add_set_up(&planner);
}
