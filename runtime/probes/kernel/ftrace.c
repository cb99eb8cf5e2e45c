// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Function entries through ftrace. A hit takes no trap and saves only the argument registers, and
 * thousands of functions are patched in one pass. Return probes catch their calls here too.
 */
#include <linux/ftrace.h>
#include <linux/mm.h>
#include <linux/slab.h>
#include <linux/sort.h>

#include "arch/arch.h"
#include "compat/uninitialized.h"
#include "probes/kernel/hook.h"

#if TAP_ARCH_FTRACE_AT_ENTRY && defined(TAP_EXPORTED_ftrace_set_filter_ips)

enum {
	RECENT_HOOKS = 1024
};

struct tap_ftrace_set {
	struct ftrace_ops ops;
	struct tap_hook *recent[RECENT_HOOKS]; /* never NULL */
	unsigned count;
	struct tap_hook *hooks[]; /* by address; for each, the entry's hook if there is one */
};

static __always_inline struct tap_hook **recent_at(struct ftrace_ops *ops, unsigned long ip)
{
	struct tap_hook **recent = container_of(ops, struct tap_ftrace_set, ops)->recent;

	return recent + ip / 16 % RECENT_HOOKS;
}

/* ftrace calls from a few bytes into the function. */
static noinline struct tap_hook *look_up(struct ftrace_ops *ops, unsigned long ip)
{
	struct tap_ftrace_set *set = container_of(ops, struct tap_ftrace_set, ops);
	struct tap_hook **first = set->hooks;

	for (unsigned count = set->count; count > 1; count -= count / 2)
		if (first[count / 2]->address <= ip)
			first += count / 2;
	WRITE_ONCE((*first)->ftrace_ip, ip);
	if ((*first)->only_site && !(*first)->returns)
		WRITE_ONCE((*first)->quick_ip, ip);
	WRITE_ONCE(*recent_at(ops, ip), *first);
	return *first;
}

/* Does what a hit of the return probe's kprobe would: it replaces the return address in `regs`. */
static __always_inline void catch_call(struct tap_hook *hook, struct pt_regs *regs, bool is_nested)
{
	if (unlikely(is_nested || tap_arch_is_in_kprobe_trap()))
		hook->kprobe.nmissed += READ_ONCE(tap_gate.is_open);
	else
		hook->kprobe.pre_handler(&hook->kprobe, regs);
}

static __always_inline void catch_outside_context(struct tap_hook *hook, struct pt_regs *regs)
{
	unsigned long flags;
	struct tap_cpu *cpu;
	bool was_catching;

	local_irq_save(flags);
	cpu = tap_this_cpu();
	was_catching = cpu->is_catching_call;
	WRITE_ONCE(cpu->is_catching_call, true);
	catch_call(hook, regs, was_catching || cpu->is_busy);
	WRITE_ONCE(cpu->is_catching_call, was_catching);
	local_irq_restore(flags);
}

static noinline TAP_HOT_PATH void on_any_entry(unsigned long ip, struct tap_hook *hook,
					       struct ftrace_ops *ops, struct ftrace_regs *saved,
					       struct pt_regs *spare)
{
	struct pt_regs *regs;
	struct tap_context *c;

	if (unlikely(hook->ftrace_ip != ip))
		hook = look_up(ops, ip);
	regs = tap_arch_ftrace_registers(saved, spare, hook->prologue);
	if (hook->shares_context && (c = tap_hook_try_handler(hook, regs))) {
		catch_call(hook->returns, regs, false);
		tap_leave(c);
	} else {
		if (hook->returns != hook)
			tap_hook_run(hook, regs);
		if (!hook->returns)
			return;
		catch_outside_context(hook->returns, regs);
	}
	tap_arch_ftrace_redirect(saved, regs, hook->prologue);
}

/* Entering a context is the guard against recursion: nothing before that can be traced. */
static TAP_HOT_PATH void on_function_entry(unsigned long ip, unsigned long caller,
					   struct ftrace_ops *ops, struct ftrace_regs *saved)
{
	struct tap_hook *hook = READ_ONCE(*recent_at(ops, ip));
	/* Both ways share this, since the second is the one that is taken when the stack is low. */
	struct pt_regs spare TAP_UNINITIALIZED;

	if (likely(hook->quick_ip == ip) &&
	    tap_hook_try_run(hook, tap_arch_ftrace_registers(saved, &spare, hook->prologue)))
		return;
	on_any_entry(ip, hook, ops, saved, TAP_FTRACE_NEEDS_SPARE ? &spare : NULL);
}

/*
 * One address that ftrace does not know would fail a whole set, so each is tried alone first.
 * Taking it out of an empty filter is the cheapest way to ask.
 */
bool tap_ftrace_reaches(struct tap_hook *hook)
{
	struct ftrace_ops trial = { 0 };

	return tap_arch_read_prologue(hook->address, &hook->prologue) &&
	       ftrace_set_filter_ip(&trial, hook->address + tap_arch_prologue_size(hook->prologue),
				    1, 0) == -ENOENT;
}

static int compare_addresses(const void *left, const void *right)
{
	unsigned long a = (*(struct tap_hook *const *)left)->address;
	unsigned long b = (*(struct tap_hook *const *)right)->address;

	return (a > b) - (a < b);
}

static int start_set(struct tap_ftrace_set *set)
{
	unsigned long *addresses = kvcalloc(set->count, sizeof(*addresses), GFP_KERNEL);
	int error;

	if (!addresses)
		return -ENOMEM;
	sort(set->hooks, set->count, sizeof(*set->hooks), compare_addresses, NULL);
	for (unsigned i = 0; i < set->count; i++)
		addresses[i] =
			set->hooks[i]->address + tap_arch_prologue_size(set->hooks[i]->prologue);
	for (unsigned i = 0; i < RECENT_HOOKS; i++)
		set->recent[i] = set->hooks[0];
	set->ops.func = on_function_entry;
	/* Else kernel.ftrace_enabled=0 would silence the probes. */
	set->ops.flags = FTRACE_OPS_FL_PERMANENT | TAP_ARCH_FTRACE_FLAGS;
	error = ftrace_set_filter_ips(&set->ops, addresses, set->count, 0, 1);
	kvfree(addresses);
	return error ?: register_ftrace_function(&set->ops);
}

/* A return's hook comes just before that of the entry at the same address. */
static void add_hook(struct tap_ftrace_set *set, struct tap_hook *hook)
{
	const struct tap_hook *last = set->count ? set->hooks[set->count - 1] : NULL;

	hook->ftrace_ip = hook->quick_ip = 0;
	hook->returns = hook->means == TAP_HOOK_KRETPROBE ? hook : NULL;
	if (last && last->address == hook->address && last->returns == last && !hook->returns)
		hook->returns = set->hooks[--set->count];
	hook->shares_context = hook->only_site && hook->returns && hook->returns != hook &&
			       !hook->returns->kretprobe.entry_handler;
	set->hooks[set->count++] = hook;
}

struct tap_ftrace_set *tap_ftrace_attach(const struct tap_image_hooks *image, unsigned condition)
{
	struct tap_ftrace_set *set;
	unsigned count = 0;

	tap_each_hook(hook, image)
		count += hook->uses_ftrace && hook->condition == condition;
	set = count ? kvzalloc(struct_size(set, hooks, count), GFP_KERNEL) : NULL;
	if (!set)
		return NULL;
	tap_each_hook(hook, image)
		if (hook->uses_ftrace && hook->condition == condition)
			add_hook(set, hook);
	if (!start_set(set))
		return set;
	ftrace_free_filter(&set->ops);
	kvfree(set);
	return NULL;
}

/* For an ftrace_ops outside the kernel's own data, this waits for every running callback. */
void tap_ftrace_detach(struct tap_ftrace_set *set)
{
	unregister_ftrace_function(&set->ops);
	ftrace_free_filter(&set->ops);
	kvfree(set);
}

#else

bool tap_ftrace_reaches(struct tap_hook *hook)
{
	return false;
}

struct tap_ftrace_set *tap_ftrace_attach(const struct tap_image_hooks *image, unsigned condition)
{
	return NULL;
}

void tap_ftrace_detach(struct tap_ftrace_set *set)
{
}

#endif
