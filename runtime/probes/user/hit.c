// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * What happens when a thread reaches a place. It may sleep here, though not in a handler.
 *
 * A return is seen at the function's return instructions if the translator found them all, and
 * otherwise at the place that the call returns to. Either way it is matched with its call by the
 * stack pointer and the return address, neither of which is changed.
 *
 * Where a loop begins at a function's first instruction, the jump back leaves a note under the
 * stack pointer. The function's probes stay silent if they find one, and it is dropped if the loop
 * ends.
 */
#include "core/mechanism.h"
#include "probes/user/calls.h"
#include "probes/user/place.h"
#include "services/frame.h"

enum {
	ANY_CALLER = 2, /* the destination of a call that returns through the trampoline */
	LOOP_TURN = 4, /* that of a loop's note */
	MOST_POPPED = 64 /* by a function of i386 that removes its own arguments */
};

static int64_t refuse_argument(struct tap_context *c, int slot, bool wide)
{
	tap_fail(c,
		 "%s does not take its arguments by C's convention; read them by name, with DWARF",
		 c->site->function);
	return 0;
}

static int64_t refuse_result(struct tap_context *c)
{
	tap_fail(c, "%s leaves its results on the stack; use $return, with DWARF",
		 c->site->function);
	return 0;
}

/* By whether the result is on the stack. */
static const struct tap_frame_access own_conventions[] = {
	{ .argument = refuse_argument },
	{ .argument = refuse_argument, .return_value = refuse_result },
};

/* False if the hit was skipped, or the handler failed. */
static __always_inline bool run(const struct tap_site *site, void (*handler)(struct tap_context *),
				struct pt_regs *regs, enum tap_frame_kind kind, int64_t bias,
				struct tap_call *call)
{
	const struct tap_uprobe_site *data = site->data;
	struct tap_context *c = tap_enter(site);

	if (!c)
		return false;
	if (unlikely(data->has_own_convention) && kind != TAP_FRAME_USER)
		c->frame_access = &own_conventions[data->returns_on_stack];
	c->regs = regs;
	c->frame_kind = kind;
	c->event = &bias;
	c->saved = call ? call->saved : NULL;
	handler(c);

	bool has_succeeded = !c->error;

	tap_leave(c);
	return has_succeeded;
}

static unsigned word_size(struct pt_regs *regs)
{
	return tap_arch_is_compat(regs) ? 4 : sizeof(long);
}

/* 0 if it cannot be read. */
static unsigned long user_word(struct pt_regs *regs, unsigned long address)
{
	unsigned long word;
	u32 narrow;

	if (tap_arch_is_compat(regs))
		return get_user(narrow, (u32 __user *)address) ? 0 : narrow;
	return get_user(word, (unsigned long __user *)address) ? 0 : word;
}

static unsigned long register_value(struct pt_regs *regs, unsigned number)
{
	bool is_compat = tap_arch_is_compat(regs);
	unsigned long value = *tap_arch_register(regs, is_compat, number);

	return is_compat ? (u32)value : value;
}

unsigned long tap_return_address(const struct tap_uprobe_site *data, struct pt_regs *regs)
{
	return data->link_register >= 0 ? register_value(regs, data->link_register)
					: user_word(regs, user_stack_pointer(regs));
}

/* What the stack pointer was at the entry of a call that has just returned. */
static unsigned long stack_at_entry(const struct tap_uprobe_site *data, struct pt_regs *regs,
				    unsigned popped)
{
	return user_stack_pointer(regs) - popped - (data->link_register < 0 ? word_size(regs) : 0);
}

/* A goroutine's stack moves as it grows, but a frame keeps its distance from the top. */
static struct tap_call_key key_of(const struct tap_uprobe_site *data, struct pt_regs *regs,
				  unsigned long stack, unsigned long destination)
{
	struct tap_call_key key = { .stack = stack, .destination = destination & ~1UL };

	if (data->link_register < 0)
		key.destination = destination;
	if (data->goroutine_register) {
		key.goroutine = data->goroutine_register == TAP_GOROUTINE_IN_THREAD
					? user_word(regs, tap_arch_thread_pointer(current) -
								  word_size(regs))
					: register_value(regs, data->goroutine_register);
		key.stack = user_word(regs, key.goroutine + word_size(regs)) - stack;
	}
	return key;
}

static bool is_from_caller(const struct tap_uprobe_site *data, unsigned long returns_to,
			   int64_t bias)
{
	return returns_to - bias - data->caller <= data->caller_size + 1;
}

static struct tap_place *watch(const struct tap_place *from, unsigned long address)
{
	struct tap_place *place = (from->spot.breakpoints ?: &tap_uprobes)->watch(address);

	if (place && unlikely(!smp_load_acquire(&place->is_destination))) {
		if (place->uses)
			tap_place_go_long_way(place);
		smp_store_release(&place->is_destination, true);
	}
	return place;
}

/* `watched` is the destination, if an earlier probe of this hit has had it watched. */
static noinline TAP_HOT_PATH void begin_call(const struct tap_place *place,
					     const struct tap_use *use, struct pt_regs *regs,
					     int64_t bias, const struct tap_place **watched)
{
	const struct tap_use *fellows = place->is_plain ? tap_next_fellow(use) : NULL;
	const struct tap_user_probe *probe = use->probe;
	const struct tap_site *site = probe->site;
	unsigned long returns_to = tap_return_address(probe->data, regs), destination = returns_to;
	bool is_watched = probe->data->return_way == TAP_RETURN_BY_DESTINATION;
	int generation = atomic_read_acquire(&tap_process_generation);

	if (tap_uses_trampoline(probe->data)) {
		if (current->utask->depth >= MAX_URETPROBE_DEPTH) {
			tap_count_skipped(site, TAP_SKIP_NO_RETURN_SLOT, 1);
			return;
		}
		is_watched = false;
		destination = ANY_CALLER;
	}
	if (is_watched && !place->spot.breakpoints)
		destination = tap_arch_return_destination(returns_to);
	if (is_watched && !*watched && !(*watched = watch(place, destination))) {
		if (READ_ONCE(tap_gate.is_open))
			tap_call_skipped(site, fellows, TAP_SKIP_UNSEEN_RETURN);
		return;
	}

	struct tap_call *call = tap_call_new();

	if (!call) {
		tap_call_skipped(site, fellows, TAP_SKIP_NO_MEMORY);
		return;
	}
	/* One by one, since a compiler would first clear the whole of a compound literal. */
	call->key = key_of(probe->data, regs, user_stack_pointer(regs), destination);
	call->key.is_watched = is_watched;
	call->site = site;
	call->fellows = fellows;
	call->entry = place;
	call->returns_to = returns_to;
	call->awaits_body = site->entry_handler && probe->data->body;
	call->is_from_own_file = place->is_plain && (*watched)->inode == place->inode;
	call->generation = generation;
	call->plain_destination = place->is_plain && destination == returns_to ? destination : 0;
	call->bias = bias;
	if (site->saved_size)
		memset(call->saved, 0, site->saved_size);
	if (!site->entry_handler || call->awaits_body ||
	    run(site, site->entry_handler, regs, TAP_FRAME_USER_ENTRY, bias, call))
		tap_call_keep(call);
	else
		tap_call_free(call);
}

static noinline void reach_body(const struct tap_user_probe *probe, struct pt_regs *regs)
{
	const struct tap_uprobe_site *data = probe->data;
	struct tap_call_key key = key_of(
		data, regs, register_value(regs, data->body_register) + data->body_offset, 0);
	struct tap_call *call = tap_call_find(&key, probe->site);

	if (call && call->awaits_body)
		call->awaits_body = !run(probe->site, probe->site->entry_handler, regs,
					 TAP_FRAME_USER, call->bias, call);
}

/* Returns whether there was a note, and takes it away. */
static noinline bool end_turn(struct pt_regs *regs)
{
	struct tap_call *note = tap_calls_take(&(struct tap_call_key){
		.stack = user_stack_pointer(regs), .destination = LOOP_TURN });

	if (note)
		tap_call_free(note);
	return note;
}

static noinline void begin_turn(const struct tap_place *place, struct pt_regs *regs)
{
	struct tap_call *note = tap_call_new();

	if (!note) {
		tap_count_skipped(place->uses->probe->site, TAP_SKIP_NO_MEMORY, 1);
		return;
	}
	*note = (struct tap_call){ .key = { .stack = user_stack_pointer(regs),
					    .destination = LOOP_TURN } };
	tap_call_keep(note);
}

/*
 * After an exception or a longjmp, a program may come by a jump to the place that an abandoned call
 * would have returned to. A true return leaves its address in the link register, or just below the
 * stack pointer, where the calls that a catch block makes overwrite it.
 */
static bool has_returned(const struct tap_call *call, struct pt_regs *regs)
{
	const struct tap_uprobe_site *data = call->site->data;
	unsigned long stack = call->key.stack;

	if (data->link_register < 0)
		return user_word(regs, stack) == call->returns_to;

	/* The upper bits may hold a signature. */
	if ((u32)register_value(regs, data->link_register) == (u32)call->returns_to)
		return true;
	return word_size(regs) == 4 && data->link_register == TAP_A32_LR &&
	       (user_word(regs, stack - 4) == call->returns_to ||
		user_word(regs, stack - 8) == call->returns_to);
}

noinline TAP_HOT_PATH void tap_run_fellows(struct tap_call *call, struct pt_regs *regs)
{
	for (const struct tap_use *use = call->fellows; use; use = tap_next_fellow(use))
		run(use->probe->site, use->probe->site->handler, regs, TAP_FRAME_USER_RETURN,
		    call->bias, call);
}

/* False if no call was waiting. */
static bool end_calls(const struct tap_call_key *key, struct pt_regs *regs)
{
	struct tap_call *call = tap_calls_take(key), *next;

	if (!call)
		return false;
	for (; call; call = next) {
		next = call->next;
		if (key->destination && !call->awaits_body &&
		    (!key->is_watched || has_returned(call, regs))) {
			run(call->site, call->site->handler, regs, TAP_FRAME_USER_RETURN,
			    call->bias, call);
			if (unlikely(call->fellows))
				tap_run_fellows(call, regs);
		}
		tap_call_free(call);
	}
	return true;
}

/* A longjmp comes out where setjmp returned, and ends any call that this frame was making. */
static noinline TAP_HOT_PATH void end_watched_calls(const struct tap_place *place,
						    struct pt_regs *regs)
{
	unsigned most_popped =
		tap_watcher->link_register < 0 && word_size(regs) == 4 ? MOST_POPPED : 0;
	struct tap_call_key key = { .destination = instruction_pointer(regs), .is_watched = true };

	for (unsigned popped = 0; popped <= most_popped; popped += 4) {
		key.stack = stack_at_entry(tap_watcher, regs, popped);
		if (end_calls(&key, regs))
			break;
	}
	key.destination = 0;
	for (unsigned popped = 0; READ_ONCE(place->follows_setjmp) && popped <= most_popped;
	     popped += 4) {
		key.stack = stack_at_entry(tap_watcher, regs, popped);
		end_calls(&key, regs);
	}
}

static void note_setjmp(const struct tap_place *place, struct pt_regs *regs)
{
	/* Under an arm64 kernel, the watcher may be a probe in a program of the other size. */
	struct tap_place *after =
		watch(place, place->spot.instruction ? register_value(regs, TAP_A32_LR)
						     : tap_return_address(tap_watcher, regs));

	if (after)
		WRITE_ONCE(after->follows_setjmp, true);
}

void tap_place_reached(const struct tap_place *place, struct pt_regs *regs)
{
	int64_t bias = instruction_pointer(regs) - place->spot.address;
	bool is_turn = unlikely(place->duties.heads_loop) && end_turn(regs);
	const struct tap_place *watched = NULL;
	bool is_call_begun = false; /* for all the return probes of a plain place at once */

	if (READ_ONCE(place->is_destination))
		end_watched_calls(place, regs);
	for (const struct tap_use *use = place->uses; use; use = use->next) {
		const struct tap_user_probe *probe = use->probe;

		if (use->role == TAP_ROLE_SETJMP)
			note_setjmp(place, regs);
		if (use->role == TAP_ROLE_BODY)
			reach_body(probe, regs);
		if (use->role > TAP_ROLE_CALL || (is_turn && probe->data->turn_count) ||
		    !tap_is_traced(probe, current, current->mm) ||
		    (probe->data->caller_size &&
		     !is_from_caller(probe->data, tap_return_address(probe->data, regs), bias)))
			continue;
		if (use->role == TAP_ROLE_HIT) {
			run(probe->site, probe->site->handler, regs,
			    probe->data->is_entry ? TAP_FRAME_USER_ENTRY : TAP_FRAME_USER, bias,
			    NULL);
		} else if (!is_call_begun) {
			begin_call(place, use, regs, bias, &watched);
			is_call_begun = place->is_plain;
		}
	}
	if (unlikely(place->duties.turns_loop))
		begin_turn(place, regs);
	else if (unlikely(place->duties.leaves_loop))
		end_turn(regs);
}

void tap_place_left(const struct tap_place *place, struct pt_regs *regs, unsigned long from)
{
	const struct tap_uprobe_site *data = place->duties.exit_of->data;
	unsigned long destination = instruction_pointer(regs);
	int64_t bias = from - place->spot.address;
	bool awaits_calls = false;

	for (const struct tap_use *use = place->uses; use; use = use->next) {
		const struct tap_user_probe *probe = use->probe;

		awaits_calls |= use->role == TAP_ROLE_EXIT;
		if (use->role == TAP_ROLE_LONE_EXIT && tap_is_traced(probe, current, current->mm) &&
		    (!probe->data->caller_size || is_from_caller(probe->data, destination, bias)))
			run(probe->site, probe->site->handler, regs, TAP_FRAME_USER_RETURN, bias,
			    NULL);
	}
	if (awaits_calls) {
		struct tap_call_key key = key_of(
			data, regs, stack_at_entry(data, regs, place->spot.popped), destination);

		end_calls(&key, regs);
	}
}

void tap_trampoline_reached(struct pt_regs *regs)
{
	end_calls(&(struct tap_call_key){ .stack = user_stack_pointer(regs),
					  .destination = ANY_CALLER },
		  regs);
}
