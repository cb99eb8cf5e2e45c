// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Function entries through ftrace. A hit takes no trap and saves only the argument registers, and
 * thousands of functions are patched in one pass.
 */
#include <linux/ftrace.h>
#include <linux/mm.h>
#include <linux/slab.h>
#include <linux/sort.h>

#include "arch/arch.h"
#include "compat/uninitialized.h"
#include "probes/kernel/hook.h"

#if TAP_ARCH_FTRACE_AT_ENTRY && defined(TAP_EXPORTED_ftrace_set_filter_ips)

struct tap_ftrace_set {
	struct ftrace_ops ops;
	unsigned count;
	struct tap_hook *hooks[]; /* by address */
};

/* ftrace calls from a few bytes into the function. */
static __always_inline struct tap_hook *hook_before(struct tap_ftrace_set *set, unsigned long ip)
{
	struct tap_hook **first = set->hooks;

	for (unsigned count = set->count; count > 1; count -= count / 2)
		if (first[count / 2]->address <= ip)
			first += count / 2;
	return *first;
}

/* tap_enter() is the guard against recursion: nothing before it can be traced. */
static void on_function_entry(unsigned long ip, unsigned long caller, struct ftrace_ops *ops,
			      struct ftrace_regs *saved)
{
	struct tap_hook *hook = hook_before(container_of(ops, struct tap_ftrace_set, ops), ip);
	struct pt_regs spare TAP_UNINITIALIZED;

	tap_hook_run(hook, tap_arch_ftrace_registers(saved, &spare));
}

/* One address that ftrace does not know would fail a whole set, so each is tried alone first. */
bool tap_ftrace_reaches(unsigned long address)
{
	struct ftrace_ops trial = { 0 };
	int error = ftrace_set_filter_ip(&trial, address, 0, 1);

	ftrace_free_filter(&trial);
	return !error;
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
		addresses[i] = set->hooks[i]->address;
	set->ops.func = on_function_entry;
	/* Else kernel.ftrace_enabled=0 would silence the probes. */
	set->ops.flags = FTRACE_OPS_FL_PERMANENT;
	error = ftrace_set_filter_ips(&set->ops, addresses, set->count, 0, 1);
	kvfree(addresses);
	return error ?: register_ftrace_function(&set->ops);
}

struct tap_ftrace_set *tap_ftrace_attach(struct tap_hook *hooks, unsigned count)
{
	struct tap_ftrace_set *set = kvzalloc(struct_size(set, hooks, count), GFP_KERNEL);

	if (!set)
		return NULL;
	for (unsigned i = 0; i < count; i++)
		if (hooks[i].means == TAP_HOOK_FTRACE)
			set->hooks[set->count++] = &hooks[i];
	if (set->count && !start_set(set))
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

bool tap_ftrace_reaches(unsigned long address)
{
	return false;
}

struct tap_ftrace_set *tap_ftrace_attach(struct tap_hook *hooks, unsigned count)
{
	return NULL;
}

void tap_ftrace_detach(struct tap_ftrace_set *set)
{
}

#endif
