// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * System-call probes: one hook on sys_enter and one on sys_exit serve every site. Each form has a
 * route, the list of sites that want it. A return is matched by what was remembered at entry,
 * since after exec and sigreturn the kernel reports another number, or another ABI.
 */
// needs: services/syscall_event probes/syscall/pending probes/syscall/filtered
// needs: services/task_filter
#include "tap/syscall.h"

#include <linux/slab.h>

#include <asm/syscall.h>

#include "core/mechanism.h"
#include "probes/syscall/filtered.h"
#include "probes/syscall/pending.h"
#include "services/kernel_tracepoint.h"
#include "services/syscall_abi.h"
#include "services/syscall_event.h"
#include "services/task_filter.h"
#include "tap/syscall/positions.h"

struct listener {
	const struct tap_site *site;
	const struct tap_syscall_site *data;
	bool is_conditional; /* has a task filter, or is for compat calls only */
	struct tap_task_match task;
};

/* The lists end with NULL. */
struct route {
	const struct listener **on_return;
	size_t saved_size; /* for @entry, over all of on_return */
	bool needs_unpacking;
	const struct tap_site *plain_site; /* if the one listener is at entry, and unconditional */
	const struct listener *on_entry[];
};

struct pending_call {
	struct tap_syscall_event event;
	struct tap_syscall_values values;
	bool saved_is_whole; /* no entry handler was skipped */
	uint64_t saved[];
};

static struct listener *listeners;
static unsigned listener_count;
static struct route *routes[TAP_FORM_COUNT];
static struct tap_pending pending;
static struct tracepoint *entry_hook, *return_hook;
static DEFINE_PER_CPU(struct tap_syscall_event, plain_event);

static size_t saved_size(const struct listener *listener)
{
	return ALIGN(listener->site->saved_size, sizeof(uint64_t));
}

static noinline bool condition_holds(const struct listener *listener,
				     const struct tap_syscall_event *event)
{
	if (listener->data->compat_only && event->abi->pointer_size == sizeof(long))
		return false;
	return !listener->data->task || tap_task_matches(&listener->task, current);
}

/* False if the hit was skipped. */
static __always_inline bool run(const struct listener *listener, bool entry_handler,
				struct tap_syscall_event *event, void *saved)
{
	const struct tap_site *site = listener->site;

	if (unlikely(listener->is_conditional) && !condition_holds(listener, event))
		return true;
	struct tap_context *c = tap_enter(site);

	if (!c)
		return false;
	if (unlikely(listener->is_conditional) && listener->data->task) {
		c->regs = event->regs;
		c->frame_kind = TAP_FRAME_USER;
	}
	c->saved = saved;
	c->frame_access = &tap_syscall_frame_access;
	c->event = event;
	(entry_handler ? site->entry_handler : site->handler)(c);
	tap_leave(c);
	return true;
}

/* syscall.socketcall and syscall.ipc see the multiplexer's own arguments. */
static noinline bool run_as_multiplexer(const struct listener *listener, bool entry_handler,
					const struct tap_syscall_event *event, void *saved)
{
	struct tap_syscall_event outer = *event;

	if (tap_forms[event->outer_form].call != listener->data->index)
		return true;
	outer.form = outer.outer_form;
	outer.is_unpacked = false;
	return run(listener, entry_handler, &outer, saved);
}

static __always_inline bool notify(const struct listener *listener, bool entry_handler,
				   struct tap_syscall_event *event, void *saved)
{
	if (unlikely(listener->data->selection == TAP_SELECT_MULTIPLEXER))
		return run_as_multiplexer(listener, entry_handler, event, saved);
	return run(listener, entry_handler, event, saved);
}

static noinline void remember(const struct route *route, const struct tap_syscall_event *event)
{
	struct pending_call *call = tap_pending_claim(&pending);
	const struct listener *const *listener = route->on_return;

	if (!call) {
		for (; *listener; listener++)
			if (condition_holds(*listener, event))
				tap_count_skipped((*listener)->site, TAP_SKIP_NO_RETURN_SLOT, 1);
		return;
	}
	call->event = *event;
	tap_event_keep(&call->event, &call->values);
	call->saved_is_whole = true;
	if (!route->saved_size)
		return;
	memset(call->saved, 0, route->saved_size);
	for (void *saved = call->saved; *listener; saved += saved_size(*listener++))
		if ((*listener)->site->entry_handler &&
		    !notify(*listener, true, &call->event, saved))
			call->saved_is_whole = false;
}

static __always_inline struct tap_syscall_event new_event(struct pt_regs *regs, long number,
							  const struct tap_abi *abi, unsigned form)
{
	return (struct tap_syscall_event){
		.abi = abi, .regs = regs, .number = number, .form = form, .outer_form = form
	};
}

static void follow_route(const struct route *route, struct tap_syscall_event *event)
{
	for (const struct listener *const *listener = route->on_entry; *listener; listener++)
		notify(*listener, false, event, NULL);
	if (route->on_return[0])
		remember(route, event);
}

static noinline void unpack_and_follow(struct tap_syscall_event *event)
{
	struct tap_syscall_values values;

	tap_event_keep(event, &values);
	tap_event_unpack(event);
	if (routes[event->form])
		follow_route(routes[event->form], event);
}

static noinline void enter_call(const struct route *route, struct pt_regs *regs, long number,
				const struct tap_abi *abi, unsigned form)
{
	struct tap_syscall_event event = new_event(regs, number, abi, form);

	if (route->needs_unpacking)
		unpack_and_follow(&event);
	else
		follow_route(route, &event);
}

/* The commonest case, apart so that it saves few registers and takes no stack for its event. */
static noinline TAP_HOT_PATH void enter_plain_call(const struct route *route, struct pt_regs *regs,
						   long number, const struct tap_abi *abi,
						   unsigned form)
{
	const struct tap_site *site = route->plain_site;
	struct tap_context *c = tap_try_enter(site);

	if (unlikely(!c))
		return enter_call(route, regs, number, abi, form);

	struct tap_syscall_event *event = raw_cpu_ptr(&plain_event);

	event->abi = abi;
	event->regs = regs;
	event->number = number;
	event->form = event->outer_form = form;
	tap_describe_hit(c, NULL, event, &tap_syscall_frame_access, TAP_FRAME_NONE);
	site->handler(c);
	tap_leave(c);
}

static __always_inline void begin_call(struct pt_regs *regs, long reported)
{
	long number = tap_arch_syscall_number(regs, reported);
	const struct tap_abi *abi = tap_arch_call_abi(number);
	unsigned form = tap_abi_form(abi, number);
	const struct route *route = routes[form];

	if (!route || tap_current_is_loader())
		return;
	if (route->plain_site)
		enter_plain_call(route, regs, number, abi, form);
	else
		enter_call(route, regs, number, abi, form);
}

static noinline void begin_filtered_call(struct pt_regs *regs, long reported)
{
	tap_filtered_enter();
	begin_call(regs, reported);
}

static void on_entry(void *unused, struct pt_regs *regs, long reported)
{
	if (unlikely(tap_is_filtered(current)))
		begin_filtered_call(regs, reported);
	else
		begin_call(regs, reported);
}

static noinline void leave_call(struct tap_pending_bucket *bucket, int way, long result)
{
	struct pending_call *call = tap_pending_record(&pending, bucket, way);
	const struct listener *const *listener = routes[call->event.form]->on_return;

	tap_event_set_result(&call->event, result);
	for (void *saved = call->saved; *listener; saved += saved_size(*listener++))
		if (call->saved_is_whole || !(*listener)->site->entry_handler)
			notify(*listener, false, &call->event, saved);
	tap_pending_release(bucket, way);
}

static noinline void end_call(long result)
{
	struct tap_pending_bucket *bucket = tap_pending_bucket(&pending);
	int way = tap_pending_find(bucket);

	if (way >= 0)
		leave_call(bucket, way, result);
}

/* A new task, or a thread that exec has given another id, ends a call that it did not begin. */
static bool starts_task(long number, long result)
{
	unsigned call = tap_forms[tap_abi_form(tap_arch_call_abi(number), number)].call;

	return !result &&
	       (call == TAP_SYS_clone || call == TAP_SYS_clone3 || call == TAP_SYS_fork ||
		call == TAP_SYS_vfork || call == TAP_SYS_execve || call == TAP_SYS_execveat);
}

/* The entry of a call that seccomp has answered is reported now, just before its return. */
static noinline void end_filtered_call(struct pt_regs *regs, long result)
{
	long number = syscall_get_nr(current, regs);

	if (tap_filtered_leave() && number >= 0 && !starts_task(number, result))
		begin_call(regs, number);
	if (pending.buckets)
		end_call(result);
}

static void on_return(void *unused, struct pt_regs *regs, long result)
{
	if (unlikely(tap_is_filtered(current)))
		end_filtered_call(regs, result);
	else if (pending.buckets)
		end_call(result);
}

TAP_CHECK_HOOK(sys_enter, on_entry);
TAP_CHECK_HOOK(sys_exit, on_return);

static bool selects(const struct tap_syscall_site *data, unsigned form)
{
	return tap_selects_form(data->selection, data->index, data->is_return, form);
}

/* `probe syscall.mmap, syscall.mmap2` names one call twice, and fires once. */
static bool is_redundant(const struct listener *listener, unsigned form)
{
	const struct tap_syscall_site *data = listener->data;

	if (!data->is_synonym)
		return false;
	for (const struct listener *other = listeners; other < listeners + listener_count;
	     other++) {
		const struct tap_syscall_site *rival = other->data;

		if (rival->probe != data->probe || rival->is_return != data->is_return ||
		    rival->compat_only > data->compat_only || !selects(rival, form))
			continue;
		if (!rival->is_synonym || rival->compat_only < data->compat_only ||
		    other < listener)
			return true;
	}
	return false;
}

/* Returns how many listen to a form, and lists them if there is a list. */
static unsigned list_listeners(unsigned form, bool is_return, const struct listener **list)
{
	unsigned count = 0;

	for (const struct listener *each = listeners; each < listeners + listener_count; each++) {
		if (each->data->is_return != is_return || !selects(each->data, form) ||
		    is_redundant(each, form))
			continue;
		if (list)
			list[count] = each;
		count++;
	}
	return count;
}

static int make_route(unsigned form)
{
	unsigned entries = list_listeners(form, false, NULL);
	unsigned returns = list_listeners(form, true, NULL);
	bool is_multiplexer = tap_subcalls(tap_forms[form].call);
	struct route *route;

	if (!entries && !returns && !is_multiplexer)
		return 0;
	route = tap_allocate_table(1, struct_size(route, on_entry, entries + returns + 2),
				   "system-call probes");
	if (!route)
		return -ENOMEM;
	route->on_return = route->on_entry + entries + 1;
	route->needs_unpacking = is_multiplexer || tap_forms[form].flags & TAP_FORM_IN_MEMORY;
	if (entries)
		list_listeners(form, false, route->on_entry);
	if (returns)
		list_listeners(form, true, route->on_return);
	for (unsigned i = 0; i < returns; i++)
		route->saved_size += saved_size(route->on_return[i]);
	if (entries == 1 && !returns && !route->needs_unpacking &&
	    !route->on_entry[0]->is_conditional &&
	    route->on_entry[0]->data->selection != TAP_SELECT_MULTIPLEXER)
		route->plain_site = route->on_entry[0]->site;
	routes[form] = route;
	return 0;
}

static int make_routes(void)
{
	bool has_returns = false;
	size_t most_saved = 0;

	for (unsigned form = 0; form < TAP_FORM_COUNT; form++) {
		if (make_route(form))
			return -ENOMEM;
		if (routes[form] && routes[form]->on_return[0]) {
			has_returns = true;
			most_saved = max(most_saved, routes[form]->saved_size);
		}
	}
	return has_returns ? tap_pending_create(&pending, sizeof(struct pending_call) + most_saved)
			   : 0;
}

static int open_listeners(const struct tap_site *sites, unsigned count)
{
	listeners = tap_allocate_table(count, sizeof(*listeners), "system-call probes");
	if (!listeners)
		return -ENOMEM;
	for (listener_count = 0; listener_count < count; listener_count++) {
		struct listener *listener = &listeners[listener_count];
		const struct tap_syscall_site *data = sites[listener_count].data;
		int error = data->task ? tap_task_match_open(&listener->task, data->task) : 0;

		if (error)
			return error;
		listener->site = &sites[listener_count];
		listener->data = data;
		listener->is_conditional = data->task || data->compat_only;
	}
	return 0;
}

/* What was known of calls in progress is dropped, since their ends will not be seen. */
static void unhook(void)
{
	/* In this order, so that no call whose entry goes unseen is taken for a denied one. */
	tap_filtered_unhook();
	if (return_hook)
		tracepoint_probe_unregister(return_hook, on_return, NULL);
	if (entry_hook)
		tracepoint_probe_unregister(entry_hook, on_entry, NULL);
	entry_hook = return_hook = NULL;
	tracepoint_synchronize_unregister();
	tap_pending_clear(&pending);
}

static int hook(void)
{
	int error = 0;

	/* The return first, so that no call is remembered and then missed. */
	if (pending.buckets || TAP_SEES_FILTERED_CALLS)
		error = tap_hook_tracepoint("sys_exit", on_return, &return_hook);
	if (!error)
		error = tap_hook_tracepoint("sys_enter", on_entry, &entry_hook);
	return !error && TAP_SEES_FILTERED_CALLS ? tap_filtered_start() : error;
}

static bool any_is_wanted(void)
{
	for (unsigned i = 0; i < listener_count; i++)
		if (tap_is_wanted(listeners[i].site->condition))
			return true;
	return false;
}

static void follow_conditions(void)
{
	if (entry_hook && !any_is_wanted())
		unhook();
	else if (!entry_hook && any_is_wanted())
		hook();
}

static void disarm(void)
{
	unhook();
	tap_filtered_free();
	tap_pending_destroy(&pending);
	for (unsigned form = 0; form < TAP_FORM_COUNT; form++)
		kvfree(routes[form]);
	for (unsigned i = 0; i < listener_count; i++)
		tap_task_match_close(&listeners[i].task);
	kvfree(listeners);
}

static int arm(const struct tap_site *sites, unsigned count)
{
	int error = open_listeners(sites, count) ?: make_routes();

	if (!error && any_is_wanted())
		error = hook();
	if (error)
		disarm();
	return error;
}

const struct tap_mechanism tap_syscall_mechanism = { arm, disarm, follow_conditions };
