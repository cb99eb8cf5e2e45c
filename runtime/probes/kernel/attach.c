// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Attaches each hook by the cheapest means that will serve, for as long as its section is in memory
 * and its condition may hold.
 */
// needs: probes/kernel/ftrace probes/kernel/kretprobe
#include <linux/delay.h>
#include <linux/jiffies.h>

#include "compat/rcu.h"
#include "probes/kernel/hook.h"

enum {
	NAMED_REFUSALS = 3,
	OPTIMIZER_PATIENCE = 10, /* seconds */
	WIDE = 100, /* hooks */
	PROGRESS_INTERVAL = 2 * HZ,
};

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

noinline void tap_hook_run(struct tap_hook *hook, struct pt_regs *regs)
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

static __always_inline int run_at_kprobe(struct kprobe *probe, struct pt_regs *regs, bool is_plain)
{
	struct tap_hook *hook = container_of(probe, struct tap_hook, kprobe);
	unsigned long resume_at = instruction_pointer(regs);
	/* x86 reports the address after its breakpoint, and under -g a handler may change it. */
	bool sets_address = !is_plain || !TAP_ARCH_KPROBE_HAS_ADDRESS;

	tap_hook_check_interrupts(hook, regs);
	if (sets_address)
		instruction_pointer_set(regs, hook->address);
	if (!is_plain || !tap_hook_try_run(hook, regs))
		tap_hook_run(hook, regs);
	if (sets_address)
		instruction_pointer_set(regs, resume_at);
	tap_hook_before_step(hook, regs);
	return 0;
}

static int on_kprobe(struct kprobe *probe, struct pt_regs *regs)
{
	return run_at_kprobe(probe, regs, false);
}

static TAP_HOT_PATH int on_plain_kprobe(struct kprobe *probe, struct pt_regs *regs)
{
	return run_at_kprobe(probe, regs, true);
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

/* A function that only the kernel can look up is found with a disabled probe; else this is 0. */
static unsigned long code_address(const struct tap_hook *hook)
{
	struct kprobe trial = tap_hook_kprobe(hook, 0);

	if (trial.symbol_name && !register_kprobe(&trial))
		unregister_kprobe(&trial);
	return (unsigned long)trial.addr;
}

static int register_probe(struct tap_hook *hook, unsigned offset)
{
	bool is_plain = hook->only_site && !tap_kprobe_options.needs_all_registers;

	if (tap_hook_place(hook)->kind == TAP_KPROBE_RETURN) {
		hook->means = TAP_HOOK_KRETPROBE;
		return tap_kretprobe_attach(hook, offset);
	}
	hook->means = TAP_HOOK_KPROBE;
	hook->kprobe = tap_hook_kprobe(hook, offset);
	hook->kprobe.pre_handler = is_plain ? on_plain_kprobe : on_kprobe;
	return register_kprobe(&hook->kprobe);
}

static void note_refusal(struct tap_hook *hook, int error)
{
	hook->means = TAP_HOOK_REFUSED;
	hook->uses_ftrace = false;
	if (!tap_image_is_leaving(tap_image_of(tap_hook_place(hook))))
		tap_report(++tap_hooks.refused_count <= NAMED_REFUSALS ? TAP_WARNING : TAP_VERBOSE,
			   "the kernel refused %s: %s (error %d)", hook->sites[0]->point,
			   refusal_reason(error), error);
}

/* It is left disabled. */
static void attach_probe(struct tap_hook *hook)
{
	unsigned image = tap_image_of(tap_hook_place(hook));
	unsigned long address __maybe_unused = TAP_ARCH_CHECKS_KPROBES ? code_address(hook) : 0;
	unsigned offset = tap_arch_ftrace_site_size(address);
	int error;

	if (tap_image_overruns_decoder(image, hook->address) && !tap_ftrace_reaches(hook))
		error = -EOVERFLOW;
	else if (tap_arch_missteps(address + offset))
		error = -EDOM;
	else
		error = register_probe(hook, offset);
	if (error)
		return note_refusal(hook, error);
	tap_arch_mend_step(&hook->kprobe);
	if (tap_hook_place(hook)->symbol)
		hook->address = (unsigned long)hook->kprobe.addr - offset;
}

static bool has_kprobe(const struct tap_hook *hook)
{
	return hook->means == TAP_HOOK_KPROBE || hook->means == TAP_HOOK_KRETPROBE;
}

static void enable_probe(struct tap_hook *hook)
{
	int error;

	if (!has_kprobe(hook) || hook->uses_ftrace || !kprobe_disabled(&hook->kprobe))
		return;
	error = enable_kprobe(&hook->kprobe);
	if (!error)
		return;
	if (hook->means == TAP_HOOK_KRETPROBE)
		unregister_kretprobe(&hook->kretprobe);
	else
		unregister_kprobe(&hook->kprobe);
	note_refusal(hook, error);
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

static size_t hook_count(void)
{
	return tap_hooks.all.end - tap_hooks.all.first;
}

static bool is_wide(void)
{
	return hook_count() >= WIDE;
}

/* The kernel waits for a grace period after every few probes. */
static void hurry(bool is_starting)
{
	if (is_wide())
		tap_expedite_grace_periods(is_starting);
}

static bool suits_ftrace(struct tap_hook *hook)
{
	const struct tap_kprobe_site *place = tap_hook_place(hook);
	const char *section = tap_layout.sections[place->section].name;

	if (place->kind == TAP_KPROBE_STATEMENT || place->symbol ||
	    tap_kprobe_options.needs_all_registers || hook_count() < TAP_ARCH_FEWEST_FOR_FTRACE)
		return false;
	if (place->kind == TAP_KPROBE_RETURN && !TAP_FTRACE_CATCHES_RETURNS)
		return false;
	/* A return probe has already paid for a kprobe there. */
	if (hook > tap_hooks.all.first && tap_is_same_address(place, tap_hook_place(hook - 1)) &&
	    hook[-1].means == TAP_HOOK_KRETPROBE && !hook[-1].uses_ftrace)
		return false;
	/* ftrace would keep the address after the code has been freed. */
	if (section && str_has_prefix(section, ".init"))
		return false;
	return tap_ftrace_reaches(hook);
}

static void attach_hook(struct tap_hook *hook)
{
	const struct tap_image_hooks *image = &tap_hooks.images[tap_image_of(tap_hook_place(hook))];

	if (hook->means != TAP_HOOK_IDLE || !hook->is_wanted)
		return;
	place_hook(hook);
	if (!hook->address)
		return;
	hook->uses_ftrace = !image->ftrace[hook->condition] && suits_ftrace(hook);
	if (hook->uses_ftrace && tap_hook_place(hook)->kind == TAP_KPROBE_ENTRY)
		hook->means = TAP_HOOK_FTRACE;
	else
		attach_probe(hook);
}

static void fall_back_on_kprobes(const struct tap_image_hooks *image, unsigned condition)
{
	tap_each_hook(hook, image) {
		if (!hook->uses_ftrace || hook->condition != condition || tap_stopping())
			continue;
		hook->uses_ftrace = false;
		if (hook->means == TAP_HOOK_FTRACE)
			attach_probe(hook);
		cond_resched();
	}
}

static void go_through(const struct tap_image_hooks *image, void (*action)(struct tap_hook *hook),
		       const char *verb)
{
	unsigned long next_progress = jiffies + PROGRESS_INTERVAL;

	for (struct tap_hook *hook = image->first; hook < image->end && !tap_stopping(); hook++) {
		action(hook);
		if (time_after(jiffies, next_progress)) {
			tap_report(TAP_PROGRESS, "%s %zu of %zu probes", verb,
				   hook - tap_hooks.all.first, hook_count());
			next_progress = jiffies + PROGRESS_INTERVAL;
		}
		cond_resched();
	}
}

/*
 * Kprobes are registered one at a time, because the kernel undoes a whole batch when it refuses
 * one. They are enabled in a burst, since its optimizer then starts, and keeps locking us out for a
 * grace period. They come last and go first, as their traps may slow the patching of code itself.
 */
static void attach_image(const struct tap_image_hooks *image)
{
	unsigned refused_before = tap_hooks.refused_count;

	go_through(image, attach_hook, "prepared");
	for (unsigned i = 0; i <= tap_script.condition_count && !tap_stopping(); i++)
		if (!image->ftrace[i] && !(image->ftrace[i] = tap_ftrace_attach(image, i)))
			fall_back_on_kprobes(image, i);
	go_through(image, enable_probe, "armed");
	if (tap_hooks.refused_count > refused_before && tap_hooks.refused_count > NAMED_REFUSALS)
		tap_report(TAP_WARNING, "the kernel has refused %u of %zu probes; -v lists them",
			   tap_hooks.refused_count, hook_count());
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

/* A refusal stands for as long as the code stays where it is. */
static bool must_go(const struct tap_hook *hook)
{
	return hook->placed_at != present_address(hook) ||
	       (!hook->is_wanted && hook->means != TAP_HOOK_REFUSED);
}

static unsigned gather(const struct tap_image_hooks *image, enum tap_hook_means means)
{
	unsigned gathered = 0;

	tap_each_hook(hook, image)
		if (hook->means == means && must_go(hook))
			tap_hooks.batch[gathered++] = &hook->kprobe;
	return gathered;
}

/* In batches, as the kernel waits for a grace period after each. */
static void detach_probes(const struct tap_image_hooks *image)
{
	unregister_kprobes((struct kprobe **)tap_hooks.batch, gather(image, TAP_HOOK_KPROBE));
	unregister_kretprobes((struct kretprobe **)tap_hooks.batch,
			      gather(image, TAP_HOOK_KRETPROBE));
	tap_each_hook(hook, image) {
		if (!must_go(hook))
			continue;
		if (has_kprobe(hook))
			count_misses(hook);
		hook->means = TAP_HOOK_IDLE;
		hook->uses_ftrace = false;
	}
}

/* The hooks of one set all come and go together. */
static void detach_ftrace(const struct tap_image_hooks *image)
{
	tap_each_hook(hook, image) {
		if (hook->uses_ftrace && image->ftrace[hook->condition] && must_go(hook)) {
			tap_ftrace_detach(image->ftrace[hook->condition]);
			image->ftrace[hook->condition] = NULL;
		}
	}
}

static bool is_retiring(const struct tap_hook *hook)
{
	return has_kprobe(hook) && !hook->is_wanted && hook->placed_at == present_address(hook) &&
	       (is_wide() || tap_layout.images[tap_image_of(tap_hook_place(hook))].module);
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
 * the jumps are made to go while the probes are still registered. For a wide script, that also puts
 * the kernel's waiting where hurry() shortens it.
 */
static void retire_kprobes(const struct tap_image_hooks *image)
{
	unsigned long deadline;

	tap_each_hook(hook, image) {
		if (is_retiring(hook))
			disable_kprobe(&hook->kprobe);
		cond_resched();
	}
	deadline = jiffies + OPTIMIZER_PATIENCE * HZ;
	tap_each_hook(hook, image)
		while (is_retiring(hook) && awaits_optimizer(&hook->kprobe) &&
		       time_before(jiffies, deadline))
			msleep(1);
}

void tap_hooks_update(unsigned index)
{
	const struct tap_image_hooks *image = &tap_hooks.images[index];

	tap_each_hook(hook, image)
		hook->is_wanted = tap_is_wanted(hook->condition);
	hurry(true);
	retire_kprobes(image);
	detach_ftrace(image);
	detach_probes(image);
	attach_image(image);
	hurry(false);
}

void tap_hooks_start(void)
{
	catch_stray_traps();
	tap_watch_images(tap_hooks_update);
}

void tap_hooks_stop(void)
{
	tap_watch_images(NULL);
	hurry(true);
	tap_each_hook(hook, &tap_hooks.all)
		hook->is_wanted = false;
	retire_kprobes(&tap_hooks.all);
	for (unsigned i = 0; i < tap_layout.image_count; i++) {
		const struct tap_image_hooks *image = &tap_hooks.images[i];

		if (image->first && !present_address(image->first))
			tap_report(TAP_VERBOSE, "module %s is not loaded",
				   tap_layout.images[i].module);
		detach_ftrace(image);
	}
	detach_probes(&tap_hooks.all);
	hurry(false);
	ignore_stray_traps();
}
