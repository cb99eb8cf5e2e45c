// SPDX-License-Identifier: GPL-2.0-or-later
/* A hook is one address at which the kernel calls us, with the sites that share it. */
#pragma once

#include <linux/kprobes.h>

#include "arch/arch.h"
#include "core/mechanism.h"
#include "tap/images.h"
#include "tap/kprobe.h"

enum tap_hook_means {
	TAP_HOOK_IDLE,
	TAP_HOOK_REFUSED,
	TAP_HOOK_FTRACE,
	TAP_HOOK_KPROBE,
	TAP_HOOK_KRETPROBE, /* with `uses_ftrace` it stays disabled, and is told of each call */
};

/* A handler's c->event. */
struct tap_hook {
	unsigned long address; /* of the probed instruction */
	const struct tap_site *only_site; /* if there is just one, and any caller will do */
	const struct tap_frame_access *frame_access;
	enum tap_frame_kind frame_kind;
	const struct tap_site **sites; /* in script order */
	unsigned site_count;
	enum tap_hook_means means;
	unsigned long placed_at; /* what the sites' section and offset came to; 0 if nothing */
	unsigned condition; /* that all sites at this address share, or 0 */
	bool is_wanted;

	bool uses_ftrace;
	bool shares_context; /* catching the call can follow `only_site` at once */
	struct tap_arch_prologue prologue;
	unsigned long ftrace_ip; /* where ftrace calls from, once it has */
	unsigned long quick_ip; /* the same, if running `only_site` is all that there is to do */
	struct tap_hook *returns; /* through ftrace, at this address; it may be this hook */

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
				.flags = KPROBE_FLAG_DISABLED };
}

static __always_inline struct tap_context *tap_hook_enter(struct tap_hook *hook,
							  const struct tap_site *site,
							  struct pt_regs *regs,
							  enum tap_frame_kind frame_kind)
{
	struct tap_context *c = tap_enter(site);

	if (c)
		tap_describe_hit(c, regs, hook, hook->frame_access, frame_kind);
	return c;
}

/* Runs a hook's `only_site`, and leaves tap_leave() to the caller. NULL as for tap_try_enter(). */
static __always_inline struct tap_context *tap_hook_try_handler(struct tap_hook *hook,
								struct pt_regs *regs)
{
	const struct tap_site *site = hook->only_site;
	struct tap_context *c = tap_try_enter(site);

	if (likely(c)) {
		tap_describe_hit(c, regs, hook, hook->frame_access, hook->frame_kind);
		site->handler(c);
	}
	return c;
}

static __always_inline bool tap_hook_try_run(struct tap_hook *hook, struct pt_regs *regs)
{
	struct tap_context *c = tap_hook_try_handler(hook, regs);

	if (likely(c))
		tap_leave(c);
	return c;
}

static __always_inline bool tap_hook_admits(struct tap_context *c, const struct tap_site *site)
{
	const struct tap_callers *callers = ((const struct tap_kprobe_site *)site->data)->callers;

	return likely(!callers) || callers->match(c, callers);
}

/* Runs the handlers of a hook that is not a return probe, at any hit. */
void tap_hook_run(struct tap_hook *hook, struct pt_regs *regs);

/* For each hit that came by a trap: before a kprobe's step, and at a return. */
#if TAP_ARCH_TRAPS_UNMASK
void tap_hook_before_step(const struct tap_hook *hook, struct pt_regs *regs);
void tap_hook_check_interrupts(const struct tap_hook *hook, struct pt_regs *regs);
#else
#define tap_hook_before_step(hook, regs) ((void)0)
#define tap_hook_check_interrupts(hook, regs) ((void)0)
#endif

/* The hooks in one image, in the order of their sections and offsets. */
struct tap_image_hooks {
	struct tap_hook *first, *end;
	struct tap_ftrace_set **ftrace; /* by condition */
};

#define tap_each_hook(hook, image) \
	for (struct tap_hook *hook = (image)->first; hook < (image)->end; hook++)

/* What the mechanism's parts share. */
extern struct tap_hook_table {
	struct tap_image_hooks all, *images;
	void **batch; /* room for a pointer to every hook's probe */
	unsigned return_slots; /* callers at once, for sites that name no number */
	unsigned refused_count;
} tap_hooks;

static inline unsigned tap_image_of(const struct tap_kprobe_site *place)
{
	return tap_layout.sections[place->section].image;
}

static inline bool tap_is_same_address(const struct tap_kprobe_site *a,
				       const struct tap_kprobe_site *b)
{
	return a->section == b->section && a->offset == b->offset;
}

/* probes/kernel/attach. The first attaches what is wanted and in memory, and detaches the rest. */
void tap_hooks_update(unsigned image);
void tap_hooks_start(void);
void tap_hooks_stop(void);

/* probes/kernel/ftrace: many function entries at once, at a fraction of a kprobe's cost. */
bool tap_ftrace_reaches(struct tap_hook *hook);

/* Attaches the hooks with this condition that use ftrace. NULL if none does, or on failure. */
struct tap_ftrace_set *tap_ftrace_attach(const struct tap_image_hooks *image, unsigned condition);
void tap_ftrace_detach(struct tap_ftrace_set *set);

/* probes/kernel/kretprobe. The call is caught `offset` bytes into the function. */
int tap_kretprobe_attach(struct tap_hook *hook, unsigned offset);
uint64_t tap_kretprobe_memory(const struct tap_hook *hook, unsigned slots);
