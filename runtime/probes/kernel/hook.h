// SPDX-License-Identifier: GPL-2.0-or-later
/* A hook is one address at which the kernel calls us, with the sites that share it. */
#pragma once

#include <linux/kprobes.h>

#include "arch/arch.h"
#include "core/mechanism.h"
#include "tap/kprobe.h"

enum tap_hook_means {
	TAP_HOOK_IDLE,
	TAP_HOOK_REFUSED,
	TAP_HOOK_FTRACE,
	TAP_HOOK_KPROBE,
	TAP_HOOK_KRETPROBE,
};

/* A handler's c->event. */
struct tap_hook {
	unsigned long address; /* of the probed instruction */
	unsigned long placed_at; /* what the sites' section and offset came to; 0 if nothing */
	const struct tap_site **sites; /* in script order */
	unsigned site_count;
	enum tap_hook_means means;
	enum tap_frame_kind frame_kind;
	const struct tap_frame_access *frame_access;
	union {
		struct kprobe kprobe;
		struct kretprobe kretprobe;
	};
};

static_assert(offsetof(struct tap_hook, address) == 0, "services/frame.h reads it there");

static inline const struct tap_kprobe_site *tap_hook_place(const struct tap_hook *hook)
{
	return hook->sites[0]->data;
}

static inline struct kprobe tap_hook_kprobe(const struct tap_hook *hook, unsigned offset)
{
	const char *symbol = tap_hook_place(hook)->symbol;

	return (struct kprobe){ .symbol_name = symbol,
				.addr = symbol ? NULL : (void *)hook->address,
				.offset = offset,
				.flags = TAP_ARCH_MENDS_STEPS ? KPROBE_FLAG_DISABLED : 0 };
}

static __always_inline struct tap_context *tap_hook_enter(struct tap_hook *hook,
							  const struct tap_site *site,
							  struct pt_regs *regs,
							  enum tap_frame_kind frame_kind)
{
	struct tap_context *c = tap_enter(site);

	if (c) {
		c->regs = regs;
		c->frame_kind = frame_kind;
		c->frame_access = hook->frame_access;
		c->event = hook;
	}
	return c;
}

static __always_inline bool tap_hook_admits(struct tap_context *c, const struct tap_site *site)
{
	const struct tap_callers *callers = ((const struct tap_kprobe_site *)site->data)->callers;

	return likely(!callers) || callers->match(c, callers);
}

/* Runs the handlers of a hook that is not a return probe. */
static __always_inline void tap_hook_run(struct tap_hook *hook, struct pt_regs *regs)
{
	const struct tap_site **site = hook->sites, **end = site + hook->site_count;

	do {
		struct tap_context *c = tap_hook_enter(hook, *site, regs, hook->frame_kind);

		if (!c)
			continue;
		if (tap_hook_admits(c, *site))
			(*site)->handler(c);
		tap_leave(c);
	} while (++site < end);
}

/* For each hit that came by a trap: before a kprobe's step, and at a return. */
#if TAP_ARCH_TRAPS_UNMASK
void tap_hook_before_step(const struct tap_hook *hook, struct pt_regs *regs);
void tap_hook_check_interrupts(const struct tap_hook *hook, struct pt_regs *regs);
#else
#define tap_hook_before_step(hook, regs) ((void)0)
#define tap_hook_check_interrupts(hook, regs) ((void)0)
#endif

/* probes/kernel/ftrace: many function entries at once, at a fraction of a kprobe's cost. */
struct tap_ftrace_set;

bool tap_ftrace_reaches(unsigned long address);

/* Attaches those of `hooks` whose means is TAP_HOOK_FTRACE. NULL if none is, or on failure. */
struct tap_ftrace_set *tap_ftrace_attach(struct tap_hook *hooks, unsigned count);
void tap_ftrace_detach(struct tap_ftrace_set *set);

/*
 * probes/kernel/kretprobe. `slots` is the number of callers at once, for sites that name none. The
 * call is caught `offset` bytes into the function.
 */
int tap_kretprobe_attach(struct tap_hook *hook, unsigned slots, unsigned offset);
uint64_t tap_kretprobe_memory(const struct tap_hook *hook, unsigned slots);
