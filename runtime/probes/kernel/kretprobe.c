// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Return probes. The kernel keeps a slot for each call in progress; in it, each site that does
 * something on entry has what it saved for @entry.
 *
 * Arming a kprobe is slow, and so are its hits. Where ftrace sees a function's calls, the probe is
 * therefore left disabled. It still has the kernel's consent, its slots and its trampoline.
 */
#include "arch/arch.h"
#include "compat/kretprobe.h"
#include "compat/kretprobe_pool.h"
#include "compat/uninitialized.h"
#include "probes/kernel/hook.h"

struct entry_record {
	u64 is_valid; /* the entry handler ran to its end, so the return handler may run */
	char saved[];
};

static size_t record_size(const struct tap_site *site)
{
	const struct tap_kprobe_site *place = site->data;

	if (!site->entry_handler && !place->callers)
		return 0;
	return sizeof(struct entry_record) + ALIGN(site->saved_size, sizeof(u64));
}

static size_t records_size(const struct tap_hook *hook)
{
	size_t size = 0;

	for (unsigned i = 0; i < hook->site_count; i++)
		size += record_size(hook->sites[i]);
	/* With room to align the first. */
	return size ? size + sizeof(u64) - sizeof(long) : 0;
}

static void *first_record(struct kretprobe_instance *call)
{
	return PTR_ALIGN(&call->data[0], sizeof(u64));
}

static void save_entry(struct tap_hook *hook, const struct tap_site *site, struct pt_regs *regs,
		       struct entry_record *record)
{
	struct tap_context *c = tap_hook_enter(hook, site, regs, TAP_FRAME_KERNEL_ENTRY);

	record->is_valid = false;
	if (!c)
		return;
	if (tap_hook_admits(c, site)) {
		if (site->entry_handler) {
			c->saved = memset(record->saved, 0, site->saved_size);
			site->entry_handler(c);
		}
		record->is_valid = !c->error;
	}
	tap_leave(c);
}

/* NULL once the probe is being removed. */
static struct tap_hook *hook_of(struct kretprobe_instance *call)
{
	struct kretprobe *probe = tap_kretprobe_of(call);

	return probe ? container_of(probe, struct tap_hook, kretprobe) : NULL;
}

static int on_entry(struct kretprobe_instance *call, struct pt_regs *regs)
{
	struct tap_hook *hook = hook_of(call);
	void *record = first_record(call);

	if (!hook)
		return 1;
	tap_hook_before_step(hook, regs);
	for (unsigned i = 0; i < hook->site_count; i++) {
		size_t size = record_size(hook->sites[i]);

		if (size)
			save_entry(hook, hook->sites[i], regs, record);
		record += size;
	}
	return 0;
}

static void run_return(struct tap_hook *hook, const struct tap_site *site, struct pt_regs *regs,
		       void *saved)
{
	struct tap_context *c = tap_hook_enter(hook, site, regs, TAP_FRAME_KERNEL_RETURN);

	if (c) {
		c->saved = saved;
		site->handler(c);
		tap_leave(c);
	}
}

static noinline void run_returns(struct tap_hook *hook, struct kretprobe_instance *call,
				 struct pt_regs *regs)
{
	struct entry_record *record = first_record(call);

	for (unsigned i = 0; i < hook->site_count; i++) {
		size_t size = record_size(hook->sites[i]);

		if (!size || record->is_valid)
			run_return(hook, hook->sites[i], regs, record->saved);
		record = (void *)record + size;
	}
}

/* False, with nothing done, unless this is an ordinary hit of a hook with one site. */
static __always_inline bool try_return(struct tap_hook *hook, struct kretprobe_instance *call,
				       struct pt_regs *regs)
{
	struct entry_record *record = first_record(call);
	const struct tap_site *site = hook->only_site;
	struct tap_context *c =
		site && (!site->entry_handler || record->is_valid) ? tap_try_enter(site) : NULL;

	if (unlikely(!c))
		return false;
	tap_describe_hit(c, regs, hook, hook->frame_access, TAP_FRAME_KERNEL_RETURN);
	c->saved = record->saved;
	site->handler(c);
	tap_leave(c);
	return true;
}

static __always_inline void end_call(struct tap_hook *hook, struct kretprobe_instance *call,
				     struct pt_regs *trampoline_regs)
{
	struct pt_regs spare TAP_UNINITIALIZED;
	struct pt_regs *regs;

	tap_hook_check_interrupts(hook, trampoline_regs);
	regs = tap_arch_open_return(trampoline_regs, &spare);
	instruction_pointer_set(regs, tap_kretprobe_destination(call, trampoline_regs));
	if (!try_return(hook, call, regs))
		run_returns(hook, call, regs);
	if (tap_kprobe_options.needs_all_registers)
		tap_arch_close_return(trampoline_regs, regs);
}

static TAP_HOT_PATH int on_return(struct kretprobe_instance *call, struct pt_regs *regs)
{
	struct tap_hook *hook = hook_of(call);

	if (hook)
		end_call(hook, call, regs);
	return 0;
}

#if TAP_FTRACE_CATCHES_RETURNS && defined(CONFIG_KRETPROBE_ON_RETHOOK)
/*
 * The kernel's own would end by noting that no kprobe is running. That is untrue of a call which
 * ftrace has caught within a kprobe's handler, and the step after that handler would then crash.
 */
static TAP_HOT_PATH void on_rethook(TAP_RETHOOK_PARAMETERS(node, probe, regs))
{
	end_call(container_of(probe, struct tap_hook, kretprobe),
		 container_of(node, struct kretprobe_instance, node), regs);
}

#define take_over_return(probe) tap_set_rethook_handler((probe)->rh, on_rethook)
#else
#define take_over_return(probe) ((void)0)
#endif

static unsigned slot_count(const struct tap_hook *hook, unsigned usual)
{
	unsigned slots = 0;

	for (unsigned i = 0; i < hook->site_count; i++) {
		const struct tap_kprobe_site *place = hook->sites[i]->data;

		slots = max(slots, place->max_active ?: usual);
	}
	return slots;
}

uint64_t tap_kretprobe_memory(const struct tap_hook *hook, unsigned slots)
{
	size_t size = records_size(hook);

	/* The kernel refuses more without allocating. */
	return size > KRETPROBE_MAX_DATA_SIZE
		       ? 0
		       : tap_kretprobe_pool_size(slot_count(hook, slots), size);
}

static notrace noinline void never_called(void)
{
	barrier();
}

/*
 * The kernel makes a return probe only at a function's first byte, but its kprobe works wherever
 * the return address is still in place. So it is made elsewhere, and then moved.
 */
static int register_past_start(struct kretprobe *probe)
{
	struct kprobe wanted = probe->kp;
	int error;

	probe->kp = (struct kprobe){ .addr = (void *)never_called, .flags = KPROBE_FLAG_DISABLED };
	error = register_kretprobe(probe);
	if (error)
		return error;
	wanted.pre_handler = probe->kp.pre_handler;
	unregister_kprobe(&probe->kp);
	probe->kp = wanted;
	error = register_kprobe(&probe->kp);
	if (error)
		unregister_kretprobe(probe); /* frees the slots */
	return error;
}

int tap_kretprobe_attach(struct tap_hook *hook, unsigned offset)
{
	struct kretprobe *probe = &hook->kretprobe;
	int error;

	*probe = (struct kretprobe){
		.kp = tap_hook_kprobe(hook, offset),
		.handler = on_return,
		.data_size = records_size(hook),
		.maxactive = slot_count(hook, tap_hooks.return_slots),
	};
	if (probe->data_size || TAP_ARCH_TRAPS_UNMASK)
		probe->entry_handler = on_entry;
	error = TAP_ARCH_CHECKS_KPROBES && offset ? register_past_start(probe)
						  : register_kretprobe(probe);
	if (!error && hook->uses_ftrace)
		take_over_return(probe);
	return error;
}
