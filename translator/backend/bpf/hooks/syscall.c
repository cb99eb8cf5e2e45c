// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * System calls: one hook at entry and one at return serve every site. Each ABI has a table from
 * numbers to routes. A route lists the listeners of one form, and says where its arguments are.
 */
#include <endian.h>

#include "backend/bpf/hooks/hooks.h"
#include "common/text.h"
#include "tap/context.h"
#include "tap/syscall/abis.h"
#include "tap/syscall/positions.h"

enum {
	MOST_ABIS = 3,
	/* A call keeps its registers, and the words that were unpacked from memory. */
	KEPT_BYTES = 2 * TAP_SYSCALL_ARGUMENTS * 8,
};

struct router {
	struct planner *planner;
	struct syscall_hooks *hooks;
	VEC(const struct site *) sites;
	bool has_listeners[TAP_FORM_COUNT];
	struct route_record routes[TAP_FORM_COUNT]; /* but for what depends on the ABI */
	bool is_used[TAP_TYPE_COUNT];
	bool unpacks;
};

/* `probe syscall.mmap, syscall.mmap2` names one call twice, and fires once. */
static bool wants(const struct router *router, const struct site *const *site, unsigned form)
{
	const struct syscall_site *own = &(*site)->syscall;

	if (!tap_selects_form(own->selection, own->index, own->is_return, form))
		return false;
	for (size_t i = 0; own->is_synonym && i < router->sites.count; i++) {
		const struct syscall_site *rival = &router->sites.items[i]->syscall;

		if (rival->probe == own->probe && rival->is_return == own->is_return &&
		    rival->compat_only <= own->compat_only &&
		    tap_selects_form(rival->selection, rival->index, rival->is_return, form) &&
		    (!rival->is_synonym || rival->compat_only < own->compat_only ||
		     &router->sites.items[i] < site))
			return false;
	}
	return true;
}

static struct listener listen(struct router *router, const struct site *any, enum role role,
			      uint64_t saved_offset)
{
	const struct syscall_site *site = &any->syscall;
	struct listener listener = listener_for(router->planner, any, role);

	listener.record.saved_offset = saved_offset;
	listener.record.quirks |=
		(site->compat_only ? QUIRK_COMPAT_ONLY : 0) |
		(site->selection == TAP_SELECT_MULTIPLEXER ? QUIRK_MULTIPLEXER : 0) |
		(site->filter ? QUIRK_IS_FILTERED : 0);
	if (site->selection == TAP_SELECT_MULTIPLEXER)
		listener.record.place = site->index;
	if (site->filter) {
		listener.record.filter = place_filter(router->planner, site->filter);
		listener.record.frame = TAP_FRAME_USER;
		router->planner->follows_target |= !site->filter->pid;
	}
	return listener;
}

static uint64_t place_list(struct router *router, const listener_vec *list, struct hook *hook)
{
	VEC_EACH(listener, list)
		VEC_PUSH(router->planner->arena, &hook->listeners, *listener);
	return place_listeners(router->planner, list);
}

static void plan_form(struct router *router, unsigned form)
{
	struct planner *planner = router->planner;
	struct memory *memory = &planner->object->memory;
	const struct tap_form *own = &tap_forms[form];
	listener_vec entries = { 0 }, calls = { 0 }, returns = { 0 };
	uint64_t kept = KEPT_BYTES;

	VEC_EACH(site, &router->sites) {
		if (!wants(router, site, form))
			continue;
		VEC_PUSH(planner->arena, (*site)->syscall.is_return ? &returns : &entries,
			 listen(router, *site, (*site)->handler->entry ? ROLE_RETURN : ROLE_HIT,
				kept));
		if ((*site)->handler->entry)
			VEC_PUSH(planner->arena, &calls, listen(router, *site, ROLE_CALL, kept));
		kept += saved_size(planner, *site);
	}
	VEC_EACH(call, &calls)
		VEC_PUSH(planner->arena, &entries, *call);
	if (returns.count)
		keep_for_return(planner, kept);
	router->has_listeners[form] = entries.count || returns.count;
	router->hooks->has_chains |= entries.count > 1 || returns.count > 1;
	router->routes[form] = (struct route_record){
		.at_entry = place_list(router, &entries, &router->hooks->at_entry),
		.at_return = place_list(router, &returns, &router->hooks->at_return),
		.form = form,
		.call = own->call,
		.form_flags = own->flags,
		.result_kind = tap_calls[own->call].result,
	};
	if (!router->has_listeners[form] || form == TAP_SYS_ni_syscall)
		return;
	router->routes[form].kernel_name = memory_string(memory, own->name);
	router->routes[form].call_name = memory_string(
		memory, own->flags & TAP_FORM_OWN_NAME ? own->name : tap_forms[own->call].name);
}

/* A word for each argument, whose bytes are read by runtime/bpf/probes/syscall_event.stp. */
static uint64_t place_arguments(struct router *router, const struct tap_abi *abi, unsigned form)
{
	const struct tap_call *call = &tap_calls[tap_forms[form].call];
	uint8_t words[TAP_SYSCALL_ARGUMENTS][8] = { 0 };

	for (int i = 0; i < TAP_SYSCALL_ARGUMENTS; i++) {
		struct tap_position position = tap_find_argument(abi, &tap_forms[form], i);
		unsigned type = call->arguments[i].type;

		words[i][0] = position.first + 1;
		words[i][1] = position.shape;
		words[i][2] = tap_types[type].width;
		words[i][3] = type;
		words[i][4] = tap_types[type].kind;
		words[i][5] = call->arguments[i].role;
		router->is_used[type] |= router->has_listeners[form];
	}
	return memory_constant(&router->planner->object->memory, words, sizeof(words));
}

static uint64_t place_route(struct router *router, const struct tap_abi *abi, unsigned form,
			    const char *word_layout);

/* By selector. 0 if no probe wants any of the calls that the multiplexer stands for. */
static uint64_t place_subroutes(struct router *router, const struct tap_abi *abi,
				const struct tap_subcall *subcalls)
{
	uint64_t routes[TAP_SUBCALLS] = { 0 };
	bool is_wanted = false;

	for (unsigned i = 0; i < TAP_SUBCALLS; i++)
		is_wanted |= subcalls[i].call && router->has_listeners[subcalls[i].call];
	for (unsigned i = 0; is_wanted && i < TAP_SUBCALLS; i++)
		if (subcalls[i].call)
			routes[i] = place_route(router, abi, subcalls[i].call, subcalls[i].layout);
	return is_wanted ? memory_record(&router->planner->object->memory, routes, sizeof(routes),
					 true)
			 : 0;
}

static uint64_t place_route(struct router *router, const struct tap_abi *abi, unsigned form,
			    const char *word_layout)
{
	struct memory *memory = &router->planner->object->memory;
	const struct tap_subcall *subcalls = tap_subcalls(tap_forms[form].call);
	struct route_record route = router->routes[form];

	route.subroutes = subcalls ? place_subroutes(router, abi, subcalls) : 0;
	if (!router->has_listeners[form] && !route.subroutes && !word_layout)
		return 0;
	router->unpacks |= route.subroutes || (route.form_flags & TAP_FORM_IN_MEMORY);
	route.arguments = place_arguments(router, abi, form);
	route.word_layout = memory_string(memory, word_layout);
	return memory_record(memory, &route, sizeof(route), true);
}

static size_t list_abis(const struct object *object, const struct tap_abi **abis)
{
	const char *const *names = object->options->target->arch->syscall_abis;
	size_t count = 0;

	for (; count < MOST_ABIS && names[count]; count++)
		abis[count] = tap_abi_named(names[count]);
	return count;
}

/* After a table's slots comes one for every other number. */
static void place_abis(struct router *router)
{
	struct object *object = router->planner->object;
	const struct tap_abi *abis[MOST_ABIS];

	for (size_t i = 0, count = list_abis(object, abis); i < count; i++) {
		const struct tap_abi *abi = abis[i];
		uint32_t routes[TAP_SYSCALL_SLOTS + 1];

		for (unsigned slot = 0; router->sites.count && slot <= TAP_SYSCALL_SLOTS; slot++)
			routes[slot] = htole32(place_route(
				router, abi,
				slot < TAP_SYSCALL_SLOTS ? abi->forms[slot] : TAP_SYS_ni_syscall,
				NULL));

		const struct abi_record record = {
			.routes = router->sites.count
					  ? memory_constant(&object->memory, routes, sizeof(routes))
					  : 0,
			.first_number = abi->base,
			.first_private = abi->private_base,
			.pointer_size = abi->pointer_size,
			.register_size = abi->register_size,
			.time_size = abi->time_size,
			.aligns_pairs = abi->aligns_pairs,
			.packs_epoll_event = abi->packs_epoll_event,
			.abi_index = i,
		};

		name_define(object, arena_printf(object->arena, "ABI_%zu", i),
			    (int64_t)memory_record(&object->memory, &record, sizeof(record), true));
	}
}

void define_syscall_names(struct object *object)
{
	const struct tap_abi *abis[MOST_ABIS];
	uint32_t names[MOST_ABIS][TAP_SYSCALL_SLOTS] = { 0 };

	for (size_t i = 0, count = list_abis(object, abis); i < count; i++)
		for (unsigned slot = 0; slot < TAP_SYSCALL_SLOTS; slot++)
			if (abis[i]->forms[slot] != TAP_SYS_ni_syscall)
				names[i][slot] = htole32(memory_string(
					&object->memory, tap_forms[abis[i]->forms[slot]].name));
	name_define(object, "SYSCALL_NAMES",
		    (int64_t)memory_constant(&object->memory, names, sizeof(names)));
}

struct syscall_hooks gather_syscall_hooks(struct planner *planner)
{
	struct syscall_hooks hooks = { 0 };
	struct router *router = ARENA_NEW(planner->arena, struct router);
	struct object *object = planner->object;

	router->planner = planner;
	router->hooks = &hooks;
	VEC_EACH(site, &object->program->sites)
		if ((*site)->kind == SITE_SYSCALL)
			VEC_PUSH(planner->arena, &router->sites, *site);
	name_define(object, "ROUTES_START", (int64_t)object->memory.end);
	for (unsigned form = 0; router->sites.count && form < TAP_FORM_COUNT; form++)
		plan_form(router, form);
	name_define(object, "ROUTES_END", (int64_t)object->memory.end);
	place_abis(router);
	name_define(object, "UNPACKS_CALLS", router->unpacks);
	name_define(object, "AWAITS_RETURNS", hooks.at_return.listeners.count > 0);
	name_define(object, "USED_TYPES",
		    (int64_t)memory_constant(&object->memory, router->is_used,
					     sizeof(router->is_used)));
	return hooks;
}

static void add_hook(struct planner *planner, const struct syscall_hooks *hooks, struct hook *hook,
		     const char *tracepoint, const char *entry)
{
	hook->entry.kind = TAP_BPF_TRACEPOINT;
	hook->texts[0] = tracepoint;
	name_define(planner->object, "ROUTES_HAVE_CHAINS", hooks->has_chains);
	add_hook_program(planner,
			 (struct program_plan){ BPF_PROG_TYPE_RAW_TRACEPOINT, "SYSCALL", entry,
						tracepoint, &hook, 1, .has_routes = true });
}

/* The return first, so that no call is remembered and then missed. */
void add_syscall_hooks(struct planner *planner, struct syscall_hooks *hooks)
{
	if (hooks->at_return.listeners.count)
		add_hook(planner, hooks, &hooks->at_return, "sys_exit", "on_syscall_return");
	if (hooks->at_entry.listeners.count || hooks->at_return.listeners.count)
		add_hook(planner, hooks, &hooks->at_entry, "sys_enter", "on_syscall_entry");
}
