// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The short way for plain calls. A place is plain if its probes are about the same processes, and
 * its returns are seen at their destinations and save nothing. One record serves them all.
 *
 * Such a call costs two traps and a step, which leaves little for our own work, so its record
 * outlives it. If the same thread calls the same function from the same place, and there has been
 * no fork, exec or new mapping of a probed file since, then the record is still true: the thread is
 * traced, and the destination is watched. Whatever does not fit goes the long way, through hit.c.
 */
#include "core/mechanism.h"
#include "probes/user/calls.h"
#include "probes/user/uprobe.h"
#include "services/frame.h"
#include "services/user_images.h"

enum {
	ENDED_CALLS = 64, /* on each CPU */
	PUSHED = TAP_ARCH_LINK_REGISTER < 0 ? sizeof(long) : 0 /* by a call */
};

static struct tap_call *__percpu *ended_calls;
static bool has_plain_place;

int tap_repeats_start(void)
{
	ended_calls = __alloc_percpu(ENDED_CALLS * sizeof(void *), __alignof__(void *));
	return ended_calls ? 0 : -ENOMEM;
}

void tap_repeats_stop(void)
{
	int cpu;

	if (!ended_calls)
		return;
	for_each_possible_cpu(cpu)
		for (unsigned i = 0; i < ENDED_CALLS; i++)
			if (per_cpu_ptr(ended_calls, cpu)[i])
				tap_call_free(per_cpu_ptr(ended_calls, cpu)[i]);
	free_percpu(ended_calls);
	ended_calls = NULL;
}

/* With preemption off. */
static __always_inline struct tap_call **ended_call(unsigned long destination)
{
	return this_cpu_ptr(ended_calls) + destination / 4 % ENDED_CALLS;
}

static __always_inline unsigned long stack_of(struct pt_regs *regs)
{
	return *tap_arch_register(regs, false, tap_arch_convention(true, false)->stack_pointer);
}

/* Of the call that began with this stack pointer, at its start or just after its end; or 0. */
static __always_inline unsigned long link_of(struct pt_regs *regs, unsigned long stack)
{
	unsigned long word;

	if (!PUSHED)
		return *tap_arch_register(regs, false, TAP_ARCH_LINK_REGISTER);
	return get_user(word, (unsigned long __user *)stack) ? 0 : word;
}

static noinline struct tap_context *enter_with_care(const struct tap_site *site)
{
	return tap_enter(site);
}

static __always_inline void run(const struct tap_site *site, struct pt_regs *regs,
				enum tap_frame_kind kind, int64_t *bias)
{
	struct tap_context *c = tap_try_enter(site) ?: enter_with_care(site);

	if (likely(c)) {
		tap_describe_hit(c, regs, bias, NULL, kind);
		site->handler(c);
		tap_leave(c);
	}
}

/* NULL unless this CPU has a record that is true of the call which is beginning. */
static __always_inline struct tap_call *take_record(const struct tap_place *place,
						    unsigned long destination)
{
	struct tap_call **ended, *call;

	preempt_disable();
	ended = ended_call(destination);
	call = *ended;
	if (likely(call && call->plain_destination == destination && call->entry == place &&
		   call->thread == current->pid &&
		   call->generation == atomic_read(&tap_process_generation)))
		*ended = NULL;
	else
		call = NULL;
	preempt_enable();
	return call;
}

static noinline void go_long_way(const struct tap_place *place, struct pt_regs *regs,
				 struct tap_call *unused)
{
	if (unused)
		tap_call_free(unused);
	tap_on_uprobe(place, regs);
}

/* False if the hit had to go the long way, and has been dealt with there. */
static __always_inline bool repeat_call(const struct tap_place *place, struct pt_regs *regs)
{
	unsigned long stack = stack_of(regs), destination = link_of(regs, stack);
	struct tap_call *call = take_record(place, destination);

	/* Another file may have been unmapped, and one that has no probes put in its place. */
	if (likely(call && (call->is_from_own_file || tap_has_uprobe(destination)))) {
		call->key.stack = stack;
		call->bias = instruction_pointer(regs) - place->spot.address;
		if (likely(tap_call_keep_alone(call))) {
			tap_arch_on_uprobe();
			return true;
		}
	}
	go_long_way(place, regs, call);
	return false;
}

static TAP_HOT_PATH int on_call(struct uprobe_consumer *consumer,
				struct pt_regs *regs TAP_UPROBE_COOKIE)
{
	repeat_call(container_of(consumer, struct tap_place, consumer), regs);
	return 0;
}

static TAP_HOT_PATH int on_probed_call(struct uprobe_consumer *consumer,
				       struct pt_regs *regs TAP_UPROBE_COOKIE)
{
	const struct tap_place *place = container_of(consumer, struct tap_place, consumer);
	int64_t bias = instruction_pointer(regs) - place->spot.address;

	if (!repeat_call(place, regs))
		return 0;
	for (const struct tap_use *use = place->uses; use; use = use->next)
		if (use->role == TAP_ROLE_HIT)
			run(use->probe->site, regs,
			    use->probe->data->is_entry ? TAP_FRAME_USER_ENTRY : TAP_FRAME_USER,
			    &bias);
	return 0;
}

static TAP_HOT_PATH int on_destination(struct uprobe_consumer *consumer,
				       struct pt_regs *regs TAP_UPROBE_COOKIE)
{
	unsigned long stack = stack_of(regs) - PUSHED, here = instruction_pointer(regs);
	struct tap_call *call =
		link_of(regs, stack) == here ? tap_call_take_plain(stack, here) : NULL;

	if (unlikely(!call)) {
		tap_on_uprobe(container_of(consumer, struct tap_place, consumer), regs);
		return 0;
	}
	tap_arch_on_uprobe();
	run(call->site, regs, TAP_FRAME_USER_RETURN, &call->bias);
	if (unlikely(call->fellows))
		tap_run_fellows(call, regs);
	preempt_disable();
	swap(*ended_call(call->plain_destination), call);
	preempt_enable();
	if (unlikely(call))
		tap_call_free(call);
	return 0;
}

static bool is_plain(const struct tap_use *use)
{
	if (use->role != TAP_ROLE_HIT && use->role != TAP_ROLE_CALL)
		return false;

	const struct tap_uprobe_site *data = use->probe->data;

	if (data->has_own_convention || data->caller_size || data->turn_count ||
	    tap_user_images.items[data->image].word_size != sizeof(long))
		return false;
	if (use->role == TAP_ROLE_HIT)
		return true;
	return data->return_way == TAP_RETURN_BY_DESTINATION && !use->probe->site->entry_handler &&
	       !data->goroutine_register && !tap_uses_trampoline(data);
}

tap_uprobe_handler *tap_quick_handler(struct tap_place *place)
{
	bool has_call = false, has_hit = false;

	if (!place->uses)
		return READ_ONCE(has_plain_place) ? on_destination : NULL;
	for (const struct tap_use *use = place->uses; use; use = use->next) {
		if (!is_plain(use) ||
		    !tap_is_same_match(use->probe->match, place->uses->probe->match))
			return NULL;
		has_call |= use->role == TAP_ROLE_CALL;
		has_hit |= use->role == TAP_ROLE_HIT;
	}
	if (!has_call)
		return NULL;
	place->is_plain = true;
	WRITE_ONCE(has_plain_place, true);
	return has_hit ? on_probed_call : on_call;
}
