// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Unwinds from the registers that the probe saved, so that neither the trap nor the handler is
 * seen. A probe without registers starts from the handler and drops this module's frames.
 */
#include "services/stack.h"

#include <linux/kallsyms.h>
#include <linux/kprobes.h>
#include <linux/module.h>
#include <linux/stacktrace.h>

#include "compat/pending_returns.h"
#include "services/frame.h"

struct tap_stack_walk {
	unsigned long *addresses;
	unsigned count, room;
	struct kretprobe_instance *pending_return; /* the innermost that is not yet passed */
	char *symbol; /* KSYM_SYMBOL_LEN bytes */
};

#ifdef TAP_PREPARE_PENDING_RETURNS
TAP_SERVICE(pending_returns, TAP_PREPARE_PENDING_RETURNS, NULL);
#endif

#ifdef TAP_TRACKS_PENDING_RETURNS
/* Its address is not exported. */
static bool is_trampoline(struct tap_stack_walk *walk, unsigned long address)
{
	sprint_symbol_no_offset(walk->symbol, address);
	return !strcmp(walk->symbol, TAP_TRAMPOLINE_NAME);
}

/* Several probes on one call leave several records, and only the oldest has the true address. */
static unsigned long take_pending_return(struct tap_stack_walk *walk)
{
	while (walk->pending_return) {
		unsigned long address = tap_pending_address(walk->pending_return);

		walk->pending_return = tap_next_pending(walk->pending_return);
		if (!is_trampoline(walk, address))
			return address;
	}
	return 0;
}

/* The call whose return handler is running has left the stack already. */
static void pass_returning_call(struct tap_stack_walk *walk)
{
	struct kretprobe_instance *call = walk->pending_return;

	if (!TAP_RETURNING_CALL_IS_PENDING)
		return;
	take_pending_return(walk);
	for (struct kretprobe_instance *next = walk->pending_return; next;
	     next = tap_next_pending(next)) {
		if (tap_repeats_returning_call(call, next))
			walk->pending_return = tap_next_pending(next);
		else if (!is_trampoline(walk, tap_pending_address(next)))
			break;
	}
}
#else
#define tap_next_pending(call) NULL
#define pass_returning_call(walk) ((void)0)
#define is_trampoline(walk, address) false
#define take_pending_return(walk) ({ 0UL; })
#endif

unsigned long tap_stack_add(struct tap_stack_walk *walk, unsigned long address)
{
	if (address && walk->pending_return && is_trampoline(walk, address))
		address = take_pending_return(walk);
	if (address < PAGE_SIZE || walk->count == walk->room)
		return 0;
	walk->addresses[walk->count++] = address;
	return address;
}

unsigned long tap_kernel_function(char *symbol, unsigned long address, unsigned long *size)
{
	unsigned long offset;

	sprint_symbol(symbol, address);
	return sscanf(strchrnul(symbol, '+'), "+%lx/%lx", &offset, size) == 2 ? address - offset
									      : 0;
}

unsigned long tap_stack_function(struct tap_stack_walk *walk, unsigned long address,
				 unsigned long *size)
{
	return tap_kernel_function(walk->symbol, address, size);
}

static void walk_from_registers(struct tap_stack_walk *walk, struct tap_context *c)
{
	if (c->frame_kind == TAP_FRAME_KERNEL_RETURN) {
		pass_returning_call(walk);
		tap_stack_add(walk, tap_hook_address(c));
	}
	if (tap_stack_add(walk, tap_frame_address(c)))
		tap_arch_walk_stack(walk, c->regs, c->frame_kind);
}

static void walk_from_here(struct tap_stack_walk *walk, unsigned long *all)
{
	unsigned count = 0, first = 0;

#ifdef tap_arch_own_frame
	struct tap_stack_walk whole = { all, 0, TAP_DEEPEST_STACK, walk->pending_return,
					walk->symbol };
	struct pt_regs here;

	tap_arch_own_frame(&here);
	tap_arch_walk_stack(&whole, &here, TAP_FRAME_KERNEL_RETURN);
	count = whole.count;
#elif defined(CONFIG_STACKTRACE)
	count = stack_trace_save(all, TAP_DEEPEST_STACK, 0);
#endif
	/* Some architectures begin with the unwinder's own frames. */
	while (first < count && !within_module(all[first], THIS_MODULE))
		first++;
	for (unsigned i = first < count ? first : 0; i < count; i++) {
		if (within_module(all[i], THIS_MODULE))
			continue;
		if (tap_stack_add(walk, all[i]) != all[i] && !TAP_KERNEL_UNWINDS_TRAMPOLINES)
			break;
	}
}

unsigned tap_kernel_stack(struct tap_context *c, unsigned long *addresses, unsigned room)
{
	/* The caller may have the start of the scratch space. */
	struct work_space {
		unsigned long all[TAP_DEEPEST_STACK];
		char symbol[KSYM_SYMBOL_LEN];
	} *space = (struct work_space *)(c->scratch + TAP_SCRATCH_SIZE) - 1;
	struct tap_stack_walk walk = { addresses, 0, room, tap_next_pending(NULL), space->symbol };

	if (c->regs && !tap_frame_is_user(c))
		walk_from_registers(&walk, c);
	else if (!tap_frame_runs_user_code(c))
		walk_from_here(&walk, space->all);
	tap_count_work(c, 256L * walk.count);
	return walk.count;
}
