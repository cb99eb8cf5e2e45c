// SPDX-License-Identifier: GPL-2.0-or-later
/* What the core offers to probe mechanisms and to built-ins that use the kernel's headers. */
#pragma once

#include <linux/irqflags.h>
#include <linux/moduleparam.h>
#include <linux/sched.h>

#include "core/budget.h"
#include "core/report.h"
#include "core/state.h"

enum tap_skip_reason {
	TAP_SKIP_REENTERED,
	TAP_SKIP_CONTENDED,
	TAP_SKIP_LOW_STACK,
	TAP_SKIP_NO_RETURN_SLOT, /* more callers at once than .maxactive allows */
	TAP_SKIP_MISSED_BY_KERNEL,
	TAP_SKIP_NO_MEMORY,
	TAP_SKIP_UNSEEN_RETURN,
	TAP_SKIP_REASONS,
};

/* From any context, `disarm` included. */
void tap_count_skipped(const struct tap_site *site, enum tap_skip_reason reason,
		       unsigned long count);

/* Whether sites with this condition are to be armed. */
static inline bool tap_is_wanted(unsigned condition)
{
	return !condition || READ_ONCE(tap_script.conditions[condition].is_wanted);
}

/* True once the run should end; a long `arm` polls it. */
bool tap_stopping(void);

/* Process ids as the initial PID namespace sees them. The target is 0 without -c or -x. */
int tap_target_pid(void);
int tap_namespace_pid(void); /* whose namespaces ns_pid() and its kin use: -N, -x, -c or staprun */

/* False under --trace-self. */
static inline bool tap_current_is_loader(void)
{
	return current->tgid == tap_gate.loader_pid;
}

/*
 * From `arm`, if a handler could run into one of the mechanism's probes. That hit is skipped, but
 * the kernel needs stack to reach it.
 */
void tap_expect_nested_hits(void);

/*
 * A unit's own set-up, before the begin probes, and tear-down, after the end probes. Both may
 * sleep.
 */
struct tap_service {
	int (*start)(void);
	void (*stop)(void);
	bool starts_last; /* and stops first, since it uses other services */

	/* Answers those of staprun's requests that are its own, at any time; or -ENOTTY. */
	long (*serve)(unsigned request, void __user *argument);
};

/*
 * Services pose as hidden module parameters, since the kernel lists those however they were linked.
 */
extern const struct kernel_param_ops tap_service_marker;

#define TAP_SERVICE(name, ...)                            \
	static struct tap_service name = { __VA_ARGS__ }; \
	module_param_cb(name, &tap_service_marker, &name, 0)

/* Has `release` called when the handler ends, with interrupts still off. There is room for one. */
static inline void tap_release_later(struct tap_context *c, void (*release)(struct tap_context *c))
{
	tap_cpu_of(c)->release = release;
	tap_cpu_of(c)->duties |= TAP_DUTY_RELEASE;
}

/*
 * Each running handler adds this to the task's count of pagefault_disable() calls. Scripts share
 * no memory, so that count is how one learns that it has interrupted another.
 */
#define TAP_HANDLER_MARK 0x10000

static __always_inline void tap_prepare(struct tap_context *c, const struct tap_site *site,
					long actions)
{
	c->site = site;
	c->task = current;
	c->actions_left = actions;
}

static __always_inline void tap_describe_hit(struct tap_context *c, void *regs, void *event,
					     const struct tap_frame_access *frame_access,
					     enum tap_frame_kind frame_kind)
{
	c->regs = regs;
	c->event = event;
	c->frame_access = frame_access;
	c->frame_kind = frame_kind;
}

static __always_inline void tap_occupy(struct tap_cpu *cpu, unsigned long interrupt_flags)
{
	WRITE_ONCE(cpu->is_busy, true);
	barrier();
	current->pagefault_disabled += TAP_HANDLER_MARK;
	cpu->interrupt_flags = interrupt_flags;
}

static __always_inline void tap_vacate(struct tap_cpu *cpu)
{
	unsigned long flags = cpu->interrupt_flags;

	barrier();
	current->pagefault_disabled -= TAP_HANDLER_MARK;
	WRITE_ONCE(cpu->is_busy, false);
	local_irq_restore(flags);
}

/* One comparison finds a task's stack that is too full, any other stack, and a shut gate. */
static __always_inline bool tap_is_on_roomy_stack(const struct tap_cpu *cpu)
{
	return current_stack_pointer - (unsigned long)current->stack - cpu->min_stack <
	       cpu->stack_span;
}

/* For a function that every hit runs, whose smallest callees the compiler might not inline. */
#define TAP_HOT_PATH __attribute__((__flatten__))

/*
 *	struct tap_context *c = tap_enter(site);
 *
 *	if (c) {
 *		c->regs = regs;
 *		site->handler(c);
 *		tap_leave(c);
 *	}
 *
 * Callable from any context. NULL means that the script is not running, or that the hit was
 * skipped and counted. Interrupts are off until tap_leave(), which reports any error.
 */
static __always_inline struct tap_context *tap_enter(const struct tap_site *site)
{
	unsigned long flags;
	struct tap_cpu *cpu;

	local_irq_save(flags);
	if (unlikely(!READ_ONCE(tap_gate.is_open)))
		goto refuse;
	cpu = tap_this_cpu();
	if (unlikely(cpu->is_busy)) {
		tap_count_skipped(site, TAP_SKIP_REENTERED, 1);
		goto refuse;
	}
	tap_occupy(cpu, flags);
	if (unlikely(!tap_is_on_roomy_stack(cpu)) &&
	    !tap_has_room_for_hit(cpu, current_stack_pointer)) {
		tap_count_skipped(site, TAP_SKIP_LOW_STACK, 1);
		tap_vacate(cpu);
		return NULL;
	}
	if (unlikely(--cpu->countdown == 0))
		tap_meter_start(cpu);
	tap_prepare(&cpu->context, site, cpu->actions);
	/* Last, so that the compiler can drop the stores that a mechanism overwrites. */
	tap_describe_hit(&cpu->context, NULL, NULL, NULL, TAP_FRAME_NONE);
	return &cpu->context;
refuse:
	local_irq_restore(flags);
	return NULL;
}

/*
 * The same for an ordinary hit of a probe that is armed. Any other gives NULL with nothing done or
 * counted, and must be taken to tap_enter(). This calls nothing, so its caller saves no registers.
 * tap_describe_hit() must follow.
 */
static __always_inline struct tap_context *tap_try_enter(const struct tap_site *site)
{
	unsigned long flags;
	struct tap_cpu *cpu;
	unsigned countdown;

	local_irq_save(flags);
	cpu = tap_this_cpu();
	if (unlikely(cpu->is_busy) || unlikely(!tap_is_on_roomy_stack(cpu)) ||
	    unlikely((countdown = READ_ONCE(cpu->countdown) - 1) == 0)) {
		local_irq_restore(flags);
		return NULL;
	}
	cpu->countdown = countdown;
	tap_occupy(cpu, flags);
	tap_prepare(&cpu->context, site, cpu->actions);
	return &cpu->context;
}

static __always_inline void tap_leave(struct tap_context *c)
{
	if (unlikely((unsigned long)c->error | tap_cpu_of(c)->duties))
		tap_leave_with_duties(c);
	else
		tap_vacate(tap_cpu_of(c));
}
