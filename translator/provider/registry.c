// SPDX-License-Identifier: GPL-2.0-or-later
/* The list of providers, and the helpers that they share. */
#include "provider/provider.h"

#include "common/text.h"

extern const struct provider lifecycle_provider, timer_provider, kernel_function_provider,
	kprobe_provider, tracepoint_provider, perf_provider, watchpoint_provider, procfs_provider,
	netfilter_provider, kernel_lines_provider, syscall_provider, process_syscall_provider,
	process_provider, process_event_provider, entry_value_provider, user_stack_provider;

/* Those that complete what the others have collected come last. */
const struct provider *const providers[] = {
	&lifecycle_provider,	   &timer_provider,	    &kprobe_provider,
	&tracepoint_provider,	   &perf_provider,	    &watchpoint_provider,
	&procfs_provider,	   &netfilter_provider,	    &syscall_provider,
	&process_syscall_provider, &process_event_provider, &kernel_lines_provider,
	&entry_value_provider,	   &user_stack_provider,    &process_provider,
	&kernel_function_provider,
};

const size_t provider_count = ARRAY_LENGTH(providers);

void *provider_state(struct probe_environment *environment, const char *name, size_t size)
{
	void *state = map_get(&environment->states, name);

	if (!state) {
		state = arena_alloc(environment->arena, size);
		map_put(environment->arena, &environment->states, name, state);
	}
	return state;
}

struct match *match_add(struct probe_environment *environment, match_vec *matches,
			const struct provider *provider, enum site_kind kind, const char *point)
{
	struct match *match = ARENA_NEW(environment->arena, struct match);

	match->provider = provider;
	match->site.kind = kind;
	match->site.point = point;
	VEC_PUSH(environment->arena, matches, match);
	return match;
}
