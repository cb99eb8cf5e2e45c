// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Probes in the code of the kernel and its modules. Sites at one address share a hook, which is
 * attached by the cheapest means that will serve whenever its section is in memory.
 */
// needs: services/images probes/kernel/ftrace probes/kernel/kretprobe
#include <linux/delay.h>
#include <linux/jiffies.h>
#include <linux/kallsyms.h>
#include <linux/mm.h>
#include <linux/slab.h>
#include <linux/sort.h>

#include "arch/arch.h"
#include "probes/kernel/hook.h"
#include "tap/images.h"

enum {
	USUAL_RETURN_SLOTS = 1024,
	PROMISED_RETURN_SLOTS = 512,
	FEWEST_RETURN_SLOTS = 16,
	RETURN_MEMORY_SHARE = 6, /* slots that nobody asked for take 1/6 of what is left */
	KERNELS_PROBE_SIZE = 512, /* for its own record, and copies of the probed instructions */
	NAMED_REFUSALS = 3,
	OPTIMIZER_PATIENCE = 10, /* seconds */
};

struct image_hooks {
	struct tap_hook *hooks;
	unsigned count;
	struct tap_ftrace_set *ftrace;
};

static const struct tap_site **sorted_sites;
static struct tap_hook *hooks;
static unsigned hook_count;
static struct image_hooks *images;
static void **batch; /* room for a pointer to every hook's probe */
static unsigned return_slots;
static unsigned refused_count;

static int64_t refuse_clone_argument(struct tap_context *c, int slot, bool wide)
{
	tap_fail(
		c,
		"%s was rewritten by the compiler, which may have moved its arguments; read them by name, with kernel.function() and DWARF",
		c->site->function);
	return 0;
}

static const struct tap_frame_access clone_access = { .argument = refuse_clone_argument };

#if TAP_ARCH_TRAPS_UNMASK
static DEFINE_PER_CPU(struct tap_arch_step, latest_step);

/* Only a hit shows that code runs with interrupts off. */
void tap_hook_check_interrupts(const struct tap_hook *hook, struct pt_regs *regs)
{
	static atomic_t is_reported;

	local_irq_disable(); /* until the trap returns */
	if (tap_arch_has_interrupts_off(regs) && !tap_kprobe_options.accepts_risks &&
	    !atomic_xchg(&is_reported, true))
		tap_report(
			TAP_ERROR,
			"%s runs with interrupts off, and this kernel turns them on at a probe, which can hang it; probe a tracepoint, or take the risk with -g",
			hook->sites[0]->point);
}

void tap_hook_before_step(const struct tap_hook *hook, struct pt_regs *regs)
{
	tap_hook_check_interrupts(hook, regs);
	tap_arch_note_step(this_cpu_ptr(&latest_step), &hook->kprobe, regs);
}

static int on_stray_trap(struct notifier_block *block, unsigned long event, void *data)
{
	return tap_arch_finish_step(raw_cpu_ptr(&latest_step), event,
				    ((struct die_args *)data)->regs)
		       ? NOTIFY_STOP
		       : NOTIFY_DONE;
}

static struct notifier_block stray_traps = { .notifier_call = on_stray_trap };

#define catch_stray_traps() register_die_notifier(&stray_traps)
#define ignore_stray_traps() unregister_die_notifier(&stray_traps)
#else
#define catch_stray_traps() ((void)0)
#define ignore_stray_traps() ((void)0)
#endif

static int on_kprobe(struct kprobe *probe, struct pt_regs *regs)
{
	struct tap_hook *hook = container_of(probe, struct tap_hook, kprobe);
	unsigned long resume_at = instruction_pointer(regs);

	tap_hook_check_interrupts(hook, regs);
	/* x86 reports the address after its breakpoint. */
	instruction_pointer_set(regs, hook->address);
	tap_hook_run(hook, regs);
	instruction_pointer_set(regs, resume_at);
	tap_hook_before_step(hook, regs);
	return 0;
}

static const char *refusal_reason(int error)
{
	switch (error) {
	case -EINVAL:
		return "it does not allow probes at that instruction";
	case -EILSEQ:
		return "the address is not the start of an instruction";
	case -ENOENT:
		return "it has no such function, or no code at that address";
	case -ENOMEM:
		return "there is not enough memory";
	case -EOVERFLOW:
		return "it would crash while decoding this, the module's last function; probe another";
	case -EDOM:
		return "it would step over that branch wrongly, and crash; probe another line";
	case -E2BIG:
		return "@entry saves more than 4096 bytes; save fewer strings or lower MAXSTRINGLEN";
	default:
		return "it could not change the code";
	}
}

static unsigned image_of(const struct tap_kprobe_site *place)
{
	return tap_layout.sections[place->section].image;
}

/* A function that only the kernel can look up is found with a disabled probe; else this is 0. */
static unsigned long code_address(const struct tap_hook *hook)
{
	struct kprobe trial = tap_hook_kprobe(hook, 0);

	trial.flags = KPROBE_FLAG_DISABLED;
	if (trial.symbol_name && !register_kprobe(&trial))
		unregister_kprobe(&trial);
	return (unsigned long)trial.addr;
}

static int register_probe(struct tap_hook *hook, unsigned offset)
{
	if (tap_hook_place(hook)->kind == TAP_KPROBE_RETURN) {
		hook->means = TAP_HOOK_KRETPROBE;
		return tap_kretprobe_attach(hook, return_slots, offset);
	}
	hook->means = TAP_HOOK_KPROBE;
	hook->kprobe = tap_hook_kprobe(hook, offset);
	hook->kprobe.pre_handler = on_kprobe;
	return register_kprobe(&hook->kprobe);
}

static void attach_probe(struct tap_hook *hook)
{
	unsigned image = image_of(tap_hook_place(hook));
	unsigned long address __maybe_unused = TAP_ARCH_CHECKS_KPROBES ? code_address(hook) : 0;
	unsigned offset = tap_arch_ftrace_site_size(address);
	int error;

	if (tap_image_overruns_decoder(image, hook->address) && !tap_ftrace_reaches(hook->address))
		error = -EOVERFLOW;
	else if (tap_arch_missteps(address + offset))
		error = -EDOM;
	else
		error = register_probe(hook, offset);
	if (!error && TAP_ARCH_MENDS_STEPS) {
		tap_arch_mend_step(&hook->kprobe);
		enable_kprobe(&hook->kprobe);
	}
	if (!error) {
		if (tap_hook_place(hook)->symbol)
			hook->address = (unsigned long)hook->kprobe.addr - offset;
		return;
	}
	hook->means = TAP_HOOK_REFUSED;
	if (tap_image_is_leaving(image))
		return;
	tap_report(++refused_count <= NAMED_REFUSALS ? TAP_WARNING : TAP_VERBOSE,
		   "the kernel refused %s: %s (error %d)", hook->sites[0]->point,
		   refusal_reason(error), error);
}

/* Where the hook belongs now; 0 if its section is not in memory. */
static unsigned long present_address(const struct tap_hook *hook)
{
	return tap_section_address(tap_hook_place(hook)->section, tap_hook_place(hook)->offset);
}

static void place_hook(struct tap_hook *hook)
{
	const struct tap_kprobe_site *place = tap_hook_place(hook);

	hook->address = hook->placed_at = present_address(hook);
	if (hook->address && place->kind != TAP_KPROBE_STATEMENT && !place->symbol)
		hook->address = tap_arch_common_entry(hook->address);
	else if (hook->address && hook->frame_kind == TAP_FRAME_KERNEL)
		hook->address = tap_arch_statement_address(hook->address);
}

static bool is_same_address(const struct tap_kprobe_site *a, const struct tap_kprobe_site *b)
{
	return a->section == b->section && a->offset == b->offset;
}

static bool suits_ftrace(const struct tap_hook *hook)
{
	const struct tap_kprobe_site *place = tap_hook_place(hook);
	const char *section = tap_layout.sections[place->section].name;

	if (place->kind != TAP_KPROBE_ENTRY || place->symbol ||
	    tap_kprobe_options.needs_all_registers)
		return false;
	/* A return probe has already paid for a kprobe there. */
	if (hook > hooks && is_same_address(place, tap_hook_place(hook - 1)))
		return false;
	/* ftrace would keep the address after the code has been freed. */
	if (section && str_has_prefix(section, ".init"))
		return false;
	return tap_ftrace_reaches(hook->address);
}

static void attach_through_ftrace(struct image_hooks *image)
{
	struct tap_hook *end = image->hooks + image->count;

	for (struct tap_hook *hook = image->hooks; hook < end; hook++) {
		if (hook->address && hook->means == TAP_HOOK_IDLE && suits_ftrace(hook))
			hook->means = TAP_HOOK_FTRACE;
		cond_resched();
	}
	image->ftrace = tap_ftrace_attach(image->hooks, image->count);
	for (struct tap_hook *hook = image->hooks; !image->ftrace && hook < end; hook++)
		if (hook->means == TAP_HOOK_FTRACE)
			hook->means = TAP_HOOK_IDLE;
}

/* One at a time, because the kernel undoes a whole batch when it refuses one probe. */
static void attach_image(struct image_hooks *image)
{
	unsigned long next_progress = jiffies + 2 * HZ;
	unsigned refused_before = refused_count;

	for (unsigned i = 0; i < image->count; i++)
		if (image->hooks[i].means == TAP_HOOK_IDLE)
			place_hook(&image->hooks[i]);
	if (!image->ftrace)
		attach_through_ftrace(image);
	for (unsigned i = 0; i < image->count && !tap_stopping(); i++) {
		if (image->hooks[i].address && image->hooks[i].means == TAP_HOOK_IDLE)
			attach_probe(&image->hooks[i]);
		if (time_after(jiffies, next_progress)) {
			tap_report(TAP_PROGRESS, "armed %zu of %u probes", image->hooks + i - hooks,
				   hook_count);
			next_progress = jiffies + 2 * HZ;
		}
		cond_resched();
	}
	if (refused_count > refused_before && refused_count > NAMED_REFUSALS)
		tap_report(TAP_WARNING, "the kernel has refused %u of %u probes; -v lists them",
			   refused_count, hook_count);
}

static void count_misses(const struct tap_hook *hook)
{
	for (unsigned i = 0; i < hook->site_count; i++) {
		if (hook->kprobe.nmissed)
			tap_count_skipped(hook->sites[i], TAP_SKIP_MISSED_BY_KERNEL,
					  hook->kprobe.nmissed);
		if (hook->means == TAP_HOOK_KRETPROBE && hook->kretprobe.nmissed)
			tap_count_skipped(hook->sites[i], TAP_SKIP_NO_RETURN_SLOT,
					  hook->kretprobe.nmissed);
	}
}

static bool must_go(const struct tap_hook *hook, bool all)
{
	return all || hook->placed_at != present_address(hook);
}

static unsigned gather(struct tap_hook *first, unsigned count, enum tap_hook_means means, bool all)
{
	unsigned gathered = 0;

	for (struct tap_hook *hook = first; hook < first + count; hook++)
		if (hook->means == means && must_go(hook, all))
			batch[gathered++] = &hook->kprobe;
	return gathered;
}

/* In batches, as the kernel waits for a grace period after each. */
static void detach_hooks(struct tap_hook *first, unsigned count, bool all)
{
	unregister_kprobes((struct kprobe **)batch, gather(first, count, TAP_HOOK_KPROBE, all));
	unregister_kretprobes((struct kretprobe **)batch,
			      gather(first, count, TAP_HOOK_KRETPROBE, all));
	for (struct tap_hook *hook = first; hook < first + count; hook++) {
		if (!must_go(hook, all))
			continue;
		if (hook->means == TAP_HOOK_KPROBE || hook->means == TAP_HOOK_KRETPROBE)
			count_misses(hook);
		hook->means = TAP_HOOK_IDLE;
	}
}

static void detach_ftrace(struct image_hooks *image, bool all)
{
	if (image->ftrace && gather(image->hooks, image->count, TAP_HOOK_FTRACE, all)) {
		tap_ftrace_detach(image->ftrace);
		image->ftrace = NULL;
	}
}

static void on_image_changed(unsigned index)
{
	struct image_hooks *image = &images[index];

	detach_ftrace(image, false);
	detach_hooks(image->hooks, image->count, false);
	attach_image(image);
}

/*
 * A return probe comes before an entry probe at the same address. The kernel calls the later one
 * first, and so before the return address has been replaced.
 */
static int compare_sites(const void *left, const void *right)
{
	const struct tap_site *first = *(const struct tap_site *const *)left;
	const struct tap_site *second = *(const struct tap_site *const *)right;
	const struct tap_kprobe_site *a = first->data, *b = second->data;

	if (image_of(a) != image_of(b))
		return image_of(a) < image_of(b) ? -1 : 1;
	if (a->section != b->section)
		return a->section < b->section ? -1 : 1;
	if (a->offset != b->offset)
		return a->offset < b->offset ? -1 : 1;
	if ((a->kind == TAP_KPROBE_RETURN) != (b->kind == TAP_KPROBE_RETURN))
		return a->kind == TAP_KPROBE_RETURN ? -1 : 1;
	return first - second;
}

static bool shares_hook(const struct tap_kprobe_site *a, const struct tap_kprobe_site *b)
{
	return is_same_address(a, b) &&
	       (a->kind == TAP_KPROBE_RETURN) == (b->kind == TAP_KPROBE_RETURN);
}

static bool starts_function(const struct tap_kprobe_site *place)
{
	static char symbol[KSYM_SYMBOL_LEN];

	if (place->section != TAP_ABSOLUTE || place->symbol)
		return place->kind != TAP_KPROBE_STATEMENT;
	sprint_symbol(symbol, place->offset);
	return strstr(symbol, "+0x0/");
}

static void make_hooks(const struct tap_site *sites, unsigned count)
{
	struct tap_hook *hook = NULL;

	for (unsigned i = 0; i < count; i++)
		sorted_sites[i] = &sites[i];
	sort(sorted_sites, count, sizeof(*sorted_sites), compare_sites, NULL);
	for (unsigned i = 0; i < count; i++) {
		const struct tap_kprobe_site *place = sorted_sites[i]->data;
		struct image_hooks *image = &images[image_of(place)];

		if (!hook || !shares_hook(place, tap_hook_place(hook))) {
			hook = &hooks[hook_count++];
			hook->sites = &sorted_sites[i];
			hook->frame_kind = TAP_FRAME_KERNEL;
			if (!image->count++)
				image->hooks = hook;
		}
		hook->site_count++;
		/* A handler calls no module's code. */
		if (!tap_layout.images[image_of(place)].module)
			tap_expect_nested_hits();
		if (starts_function(place))
			hook->frame_kind = TAP_FRAME_KERNEL_ENTRY;
		if (place->is_clone)
			hook->frame_access = &clone_access;
	}
}

static u64 return_memory(unsigned slots)
{
	u64 size = 0;

	for (struct tap_hook *hook = hooks; hook < hooks + hook_count; hook++)
		if (tap_hook_place(hook)->kind == TAP_KPROBE_RETURN)
			size += tap_kretprobe_memory(hook, slots);
	return size;
}

/* A 32-bit kernel keeps its own objects in low memory, which may be little of the whole. */
static u64 low_memory_share(void)
{
	struct sysinfo memory;

	si_meminfo(&memory);
	return (u64)(memory.totalram - memory.totalhigh) * PAGE_SIZE / 2;
}

static bool size_return_slots(void)
{
	u64 allowance = return_memory(FEWEST_RETURN_SLOTS) +
			div_u64(min(tap_memory_left(), low_memory_share()), RETURN_MEMORY_SHARE);
	u64 size;

	return_slots = USUAL_RETURN_SLOTS;
	while ((size = return_memory(return_slots)) > allowance)
		return_slots /= 2;
	if (!tap_reserve_memory(size, "calls that are waiting to return"))
		return false;
	if (size > low_memory_share()) {
		tap_report(
			TAP_ERROR,
			"not enough kernel memory: the return probes would take %llu MiB, more than half of the kernel's own; lower .maxactive()",
			size >> 20);
		return false;
	}
	if (return_slots < PROMISED_RETURN_SLOTS)
		tap_report(
			TAP_WARNING,
			"to spare memory, each return probe follows only %u calls at once; .maxactive(N) sets another number",
			return_slots);
	return true;
}

static void free_hooks(void)
{
	kvfree(sorted_sites);
	kvfree(hooks);
	kvfree(images);
	kvfree(batch);
}

static bool is_module_kprobe(const struct tap_hook *hook)
{
	return (hook->means == TAP_HOOK_KPROBE || hook->means == TAP_HOOK_KRETPROBE) &&
	       tap_layout.images[image_of(tap_hook_place(hook))].module;
}

/* The probes at one address form a ring with the kernel's own, which alone is ever optimized. */
static bool awaits_optimizer(struct kprobe *probe)
{
	const u32 pending = KPROBE_FLAG_OPTIMIZED | KPROBE_FLAG_DISABLED;
	struct kprobe *other;
	bool awaits = false;

	rcu_read_lock();
	list_for_each_entry_rcu(other, &probe->list, list)
		awaits |= (READ_ONCE(other->flags) & pending) == pending;
	rcu_read_unlock();
	return awaits;
}

/*
 * The kernel takes an optimized probe's jump out a little after the probe is removed. If the module
 * goes meanwhile, it loses track of that probe, and warns at the next one in the same place. So
 * the jumps are made to go while the probes are still registered.
 */
static void retire_module_kprobes(void)
{
	unsigned long deadline;

	for (struct tap_hook *hook = hooks; hook < hooks + hook_count; hook++) {
		if (is_module_kprobe(hook))
			disable_kprobe(&hook->kprobe);
		cond_resched();
	}
	deadline = jiffies + OPTIMIZER_PATIENCE * HZ;
	for (struct tap_hook *hook = hooks; hook < hooks + hook_count; hook++)
		while (is_module_kprobe(hook) && awaits_optimizer(&hook->kprobe) &&
		       time_before(jiffies, deadline))
			msleep(1);
}

static void disarm_kprobes(void)
{
	tap_watch_images(NULL);
	retire_module_kprobes();
	for (unsigned i = 0; i < tap_layout.image_count; i++) {
		if (images[i].count && !images[i].hooks->address)
			tap_report(TAP_VERBOSE, "module %s is not loaded",
				   tap_layout.images[i].module);
		detach_ftrace(&images[i], true);
	}
	detach_hooks(hooks, hook_count, true);
	ignore_stray_traps();
	free_hooks();
}

static bool allocate_hooks(unsigned count)
{
	static const char purpose[] = "kernel probes";

	return tap_reserve_memory((u64)count * KERNELS_PROBE_SIZE, purpose) &&
	       (sorted_sites = tap_allocate_table(count, sizeof(*sorted_sites), purpose)) &&
	       (hooks = tap_allocate_table(count, sizeof(*hooks), purpose)) &&
	       (images = tap_allocate_table(tap_layout.image_count, sizeof(*images), purpose)) &&
	       (batch = tap_allocate_table(count, sizeof(*batch), purpose));
}

static int arm_kprobes(const struct tap_site *sites, unsigned count)
{
	if (!allocate_hooks(count)) {
		free_hooks();
		return -ENOMEM;
	}
	make_hooks(sites, count);
	if (!size_return_slots()) {
		free_hooks();
		return -ENOMEM;
	}
	catch_stray_traps();
	tap_watch_images(on_image_changed);
	if (READ_ONCE(refused_count) < hook_count)
		return 0;
	tap_report(TAP_ERROR, "the kernel refused every probe in its code; probe a caller instead");
	disarm_kprobes();
	return -EINVAL;
}

const struct tap_mechanism tap_kprobe_mechanism = { .arm = arm_kprobes, .disarm = disarm_kprobes };
