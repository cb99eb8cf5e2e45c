// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Turns sites into hooks. A hook is one attachment of a program in the kernel, and has a chain of
 * listeners, each of which stands for one handler of one site.
 */
#pragma once

#include "backend/bpf/generate/generator.h"
#include "backend/bpf/records.h"
#include "debuginfo/image.h"

struct listener {
	const struct site *site;
	const struct handler *handler; /* or NULL */
	struct tap_bpf_listener record; /* without what the two above give, and its successor */
};

typedef VEC(struct listener) listener_vec;

struct hook {
	listener_vec listeners;
	struct tap_bpf_entry entry;
	const char *texts[3];
};

/* Hooks that one program serves. */
struct hook_set {
	VEC(struct hook *) hooks;
	struct map by_place;
};

struct program_plan {
	enum bpf_prog_type type;
	const char *mechanism; /* as in struct generator */
	const char *entry; /* the runtime's function */
	const char *title;
	struct hook *const *hooks;
	size_t hook_count;
	bool is_alone; /* staprun runs it, while no other is running */
	bool ignores_gate;
	bool has_routes; /* which lead it to its listeners, so its hook only lists them */
	const struct traced_function *traced; /* for BPF_PROG_TYPE_TRACING */
};

struct traced_function {
	struct btf_function btf;
	bool is_return;
};

struct planner {
	struct object *object;
	struct arena *arena;
	uint64_t sites; /* the address of their records */
	struct map site_numbers, filters;
	VEC(uint64_t) filter_list;
	bool follows_target;
	bool pairs_calls, pairs_user_calls;
	uint64_t call_bytes; /* the most that a call keeps for its return */
};

/* hooks.c */
void add_hooks(struct object *object);
struct hook *hook_at(struct planner *planner, struct hook_set *set, const char *place,
		     enum tap_bpf_entry_kind kind);
struct listener listener_for(struct planner *planner, const struct site *site, enum role role);
/* Returns the address of the first. */
uint64_t place_listeners(struct planner *planner, const listener_vec *listeners);
uint64_t place_filter(struct planner *planner, const struct task_filter *filter);
void keep_for_return(struct planner *planner, uint64_t bytes);
uint64_t saved_size(const struct planner *planner, const struct site *site);
/* Adds a program, and the entries of its hooks. */
void add_hook_program(struct planner *planner, struct program_plan plan);
/* The same for one of the runtime's own hooks on a tracepoint. */
void add_own_tracepoint(struct planner *planner, const char *name, const char *entry);

/* entry.c. Returns the program's number; or 0 if it cannot be had in this form. */
unsigned write_program(struct planner *planner, const struct program_plan *plan);

/* Each family first gathers its hooks, so that all tables have their sizes before any code. */

/* kernel.c */
void place_sections(struct planner *planner);
struct hook_set gather_kernel_hooks(struct planner *planner);
void add_kernel_hooks(struct planner *planner, const struct hook_set *set);

/* user.c */
struct hook_set gather_user_hooks(struct planner *planner);
void add_user_files(struct planner *planner);

/* syscall.c. The two hooks only list the listeners, which routes lead to. */
struct syscall_hooks {
	struct hook at_entry, at_return;
	bool has_chains;
};

struct syscall_hooks gather_syscall_hooks(struct planner *planner);
void add_syscall_hooks(struct planner *planner, struct syscall_hooks *hooks);
