// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Probes in the code of the kernel and its modules. Sites at one address share a hook. This
 * makes the hooks, and finds the memory for them.
 */
// needs: services/images probes/kernel/attach
#include <linux/kallsyms.h>
#include <linux/mm.h>
#include <linux/slab.h>
#include <linux/sort.h>

#include "arch/arch.h"
#include "probes/kernel/hook.h"

enum {
	USUAL_RETURN_SLOTS = 1024,
	PROMISED_RETURN_SLOTS = 512,
	FEWEST_RETURN_SLOTS = 16,
	RETURN_MEMORY_SHARE = 6, /* slots that nobody asked for take 1/6 of what is left */
	KERNELS_PROBE_SIZE = 512, /* for its own record, and copies of the probed instructions */
};

struct tap_hook_table tap_hooks;
static const struct tap_site **sorted_sites;
static struct tap_ftrace_set **ftrace_sets;

static int64_t refuse_clone_argument(struct tap_context *c, int slot, bool wide)
{
	tap_fail(
		c,
		"%s was rewritten by the compiler, which may have moved its arguments; read them by name, with kernel.function() and DWARF",
		c->site->function);
	return 0;
}

static const struct tap_frame_access clone_access = { .argument = refuse_clone_argument };

/*
 * A return probe comes before an entry probe at the same address. The kernel calls the later one
 * first, and so before the return address has been replaced.
 */
static int compare_sites(const void *left, const void *right)
{
	const struct tap_site *first = *(const struct tap_site *const *)left;
	const struct tap_site *second = *(const struct tap_site *const *)right;
	const struct tap_kprobe_site *a = first->data, *b = second->data;

	if (tap_image_of(a) != tap_image_of(b))
		return tap_image_of(a) < tap_image_of(b) ? -1 : 1;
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
	return tap_is_same_address(a, b) &&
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

static void add_site(struct tap_hook *hook, const struct tap_site *site)
{
	const struct tap_kprobe_site *place = site->data;

	hook->only_site = hook->site_count++ || place->callers ? NULL : site;
	if (hook->condition != site->condition)
		hook->condition = 0;
	/* A handler calls no module's code. */
	if (!tap_layout.images[tap_image_of(place)].module)
		tap_expect_nested_hits();
	if (place->kind == TAP_KPROBE_RETURN)
		hook->frame_kind = TAP_FRAME_KERNEL_RETURN;
	else if (starts_function(place))
		hook->frame_kind = TAP_FRAME_KERNEL_ENTRY;
	if (place->is_clone)
		hook->frame_access = &clone_access;
}

static void make_hooks(const struct tap_site *sites, unsigned count)
{
	struct tap_hook *hook = NULL;

	for (unsigned i = 0; i < count; i++)
		sorted_sites[i] = &sites[i];
	sort(sorted_sites, count, sizeof(*sorted_sites), compare_sites, NULL);
	tap_hooks.all.end = tap_hooks.all.first;
	for (unsigned i = 0; i < count; i++) {
		const struct tap_kprobe_site *place = sorted_sites[i]->data;
		struct tap_image_hooks *image = &tap_hooks.images[tap_image_of(place)];

		if (!hook || !shares_hook(place, tap_hook_place(hook))) {
			hook = tap_hooks.all.end++;
			hook->sites = &sorted_sites[i];
			hook->frame_kind = TAP_FRAME_KERNEL;
			hook->condition = sorted_sites[i]->condition;
			image->first = image->first ?: hook;
			image->end = hook + 1;
		}
		add_site(hook, sorted_sites[i]);
	}
	/* An entry and its return are attached in a fixed order, and so at the same time. */
	for (hook = tap_hooks.all.first + 1; hook < tap_hooks.all.end; hook++)
		if (hook->condition != hook[-1].condition &&
		    tap_is_same_address(tap_hook_place(hook), tap_hook_place(hook - 1)))
			hook->condition = hook[-1].condition = 0;
	for (unsigned i = 0; i < tap_layout.image_count; i++)
		tap_hooks.images[i].ftrace = ftrace_sets + i * (tap_script.condition_count + 1);
}

static u64 return_memory(unsigned slots)
{
	u64 size = 0;

	tap_each_hook(hook, &tap_hooks.all)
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

	tap_hooks.return_slots = USUAL_RETURN_SLOTS;
	while ((size = return_memory(tap_hooks.return_slots)) > allowance)
		tap_hooks.return_slots /= 2;
	if (!tap_reserve_memory(size, "calls that are waiting to return"))
		return false;
	if (size > low_memory_share()) {
		tap_report(
			TAP_ERROR,
			"not enough kernel memory: the return probes would take %llu MiB, more than half of the kernel's own; lower .maxactive()",
			size >> 20);
		return false;
	}
	if (tap_hooks.return_slots < PROMISED_RETURN_SLOTS)
		tap_report(
			TAP_WARNING,
			"to spare memory, each return probe follows only %u calls at once; .maxactive(N) sets another number",
			tap_hooks.return_slots);
	return true;
}

static void free_hooks(void)
{
	kvfree(sorted_sites);
	kvfree(ftrace_sets);
	kvfree(tap_hooks.all.first);
	kvfree(tap_hooks.images);
	kvfree(tap_hooks.batch);
}

static void disarm_kprobes(void)
{
	tap_hooks_stop();
	free_hooks();
}

#define ALLOCATE(table, count) ((table) = tap_allocate_table(count, sizeof(*(table)), purpose))

static bool allocate_hooks(unsigned count)
{
	static const char purpose[] = "kernel probes";

	return tap_reserve_memory((u64)count * KERNELS_PROBE_SIZE, purpose) &&
	       ALLOCATE(sorted_sites, count) && ALLOCATE(tap_hooks.all.first, count) &&
	       ALLOCATE(tap_hooks.batch, count) &&
	       ALLOCATE(tap_hooks.images, tap_layout.image_count) &&
	       ALLOCATE(ftrace_sets, tap_layout.image_count * (tap_script.condition_count + 1));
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
	tap_hooks_start();
	if (READ_ONCE(tap_hooks.refused_count) < tap_hooks.all.end - tap_hooks.all.first)
		return 0;
	tap_report(TAP_ERROR, "the kernel refused every probe in its code; probe a caller instead");
	disarm_kprobes();
	return -EINVAL;
}

static void follow_conditions(void)
{
	tap_watch_images(tap_hooks_update);
}

const struct tap_mechanism tap_kprobe_mechanism = {
	.arm = arm_kprobes,
	.disarm = disarm_kprobes,
	.follow_conditions = follow_conditions,
};
