// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A run's budget of memory, and the variables and buffers that it gets before the first handler
 * runs. A script that asks for more than the machine can spare is refused, rather than left to the
 * out-of-memory killer.
 */
#include <linux/mm.h>
#include <linux/vmalloc.h>

#include "compat/module_size.h"
#include "core/internal.h"

enum {
	TAP_SMALL_RING = 64 << 10,
	TAP_LARGEST_DEFAULT_RING = 16 << 20,
	TAP_RING_SHARE_SHIFT = 5, /* by default, the rings take up to 1/32 of the spare memory */
};

struct tap_context *tap_contexts;
struct tap_extent tap_constants;
static void *tap_script_memory;

static struct {
	atomic64_t used;
	uint64_t limit;
	const char *limit_name;
} tap_budget;

static void *tap_allocate(uint64_t size)
{
	return size > LONG_MAX ? NULL : __vmalloc(size ?: 1, TAP_GFP);
}

uint64_t tap_memory_left(void)
{
	return tap_budget.limit -
	       min_t(uint64_t, tap_budget.limit, atomic64_read(&tap_budget.used));
}

void tap_return_memory(uint64_t size)
{
	atomic64_sub(size, &tap_budget.used);
}

bool tap_borrow_memory(uint64_t size)
{
	if (atomic64_add_return(size, &tap_budget.used) <= tap_budget.limit)
		return true;
	tap_return_memory(size);
	return false;
}

bool tap_reserve_memory(uint64_t size, const char *purpose)
{
	if (tap_borrow_memory(size))
		return true;
	tap_report(
		TAP_ERROR,
		"not enough kernel memory: the script needs %llu KiB for %s on top of %llu KiB, and %s is %llu KiB; "
		"use fewer probes, or lower .maxactive() or -DMAXSTRINGLEN",
		(size + 1023) >> 10, purpose, (uint64_t)atomic64_read(&tap_budget.used) >> 10,
		tap_budget.limit_name, tap_budget.limit >> 10);
	return false;
}

/* The module is already in memory, and is the first thing to be counted. */
static void tap_open_budget(void)
{
	uint64_t cap = (uint64_t)tap_script.limits.max_memory_kb << 10;
	unsigned text, whole;

	tap_module_sizes(THIS_MODULE, &text, &whole);
	atomic64_set(&tap_budget.used, whole);
	tap_budget.limit =
		tap_memory_to_spare(((uint64_t)si_mem_available() << PAGE_SHIFT) + whole);
	tap_budget.limit_name = "what the machine can spare";
	if (cap && cap < tap_budget.limit) {
		tap_budget.limit = cap;
		tap_budget.limit_name = "STP_MAXMEMORY";
	}
}

/* A CPU's state is followed by its frames, its scratch space, its error and its timings. */
static uint64_t tap_scratch_offset(void)
{
	static_assert(offsetofend(struct tap_cpu, context) == sizeof(struct tap_cpu));
	return ALIGN(sizeof(struct tap_cpu) + (uint64_t)tap_script.frame_size, 64);
}

static uint64_t tap_timings_offset(void)
{
	return tap_scratch_offset() + TAP_SCRATCH_SIZE + TAP_ERROR_SIZE;
}

static uint64_t tap_cpu_size(void)
{
	uint64_t timings = tap_script.limits.timing ? tap_script.site_count : 0;

	return tap_timings_offset() + timings * sizeof(struct tap_timing);
}

/* Every possible CPU gets a context now, so that one coming online needs nothing. */
static bool tap_contexts_create(void)
{
	struct tap_context **link = &tap_contexts;
	unsigned number;

	for_each_possible_cpu(number) {
		void *memory = tap_allocate(tap_cpu_size());
		struct tap_cpu *cpu = memory;

		if (!cpu)
			return false;
		cpu->context.cpu = cpu->writer.header.cpu = number;
		cpu->context.scratch = memory + tap_scratch_offset();
		cpu->timings = tap_script.limits.timing ? memory + tap_timings_offset() : NULL;
		per_cpu(tap_this_context, number) = &cpu->context;
		*link = &cpu->context;
		link = &cpu->context.next;
	}
	return true;
}

/* Holds a few full strings, and the script's largest record whatever that is. */
static uint64_t tap_choose_ring_size(uint32_t requested, uint64_t spare)
{
	uint64_t least = max3((uint64_t)requested, 16ull * tap_string_size,
			      tap_largest_print() + TAP_BATCH_HEADERS);
	uint64_t size = TAP_SMALL_RING;

	while (size < least)
		size *= 2;
	while (!requested && tap_script.prints_when_armed && size < TAP_LARGEST_DEFAULT_RING &&
	       2 * size * num_possible_cpus() <= spare >> TAP_RING_SHARE_SHIFT)
		size *= 2;
	return size;
}

static int tap_refuse_memory(struct tap_set_up *request, uint64_t variables, uint64_t buffers,
			     uint64_t limit, const char *limit_name)
{
	snprintf(
		request->failure, sizeof(request->failure),
		"not enough kernel memory: the script needs %llu KiB for code and variables and %llu KiB for output buffers, "
		"and %s is %llu KiB; use smaller arrays, -DMAXMAPENTRIES, -DMAXSTRINGLEN or -s",
		variables >> 10, buffers >> 10, limit_name, limit >> 10);
	return -ENOMEM;
}

static __cold int tap_memory_set_up(struct tap_set_up *request)
{
	const uint64_t largest_ring = (uint64_t)TAP_MAX_BUFFER_MEGABYTES << 20;
	uint64_t globals = tap_script.memory_size ? tap_script.memory_size(nr_cpu_ids) : 0;
	uint64_t variables, buffers, ring_size;

	if (request->ring_size > largest_ring)
		return -EINVAL;
	tap_open_budget();
	variables = atomic64_add_return(globals + tap_tallies_memory() + tap_formats_memory() +
						PAGE_ALIGN(tap_cpu_size()) * num_possible_cpus(),
					&tap_budget.used);
	ring_size = tap_choose_ring_size(request->ring_size, tap_memory_left());
	buffers = tap_rings_memory(ring_size);
	if (globals > tap_budget.limit || !tap_borrow_memory(buffers))
		return tap_refuse_memory(request, variables, buffers, tap_budget.limit,
					 tap_budget.limit_name);
	if (ring_size > largest_ring)
		return tap_refuse_memory(request, variables, buffers, largest_ring,
					 "the largest buffer for one CPU");

	tap_script_memory = tap_allocate(globals);
	if (!tap_script_memory || !tap_contexts_create() || tap_tallies_create() ||
	    tap_formats_prepare() || tap_rings_create(ring_size))
		return tap_refuse_memory(request, variables, buffers, VMALLOC_END - VMALLOC_START,
					 "the kernel's whole address range for them");
	tap_module_read_only(THIS_MODULE, &tap_constants.start, &tap_constants.size);
	if (tap_script.set_up)
		tap_script.set_up(tap_script_memory, nr_cpu_ids);
	tap_report(TAP_VERBOSE,
		   "kernel memory: %llu KiB for code and variables, %llu KiB for output buffers",
		   variables >> 10, buffers >> 10);
	return 0;
}

static __cold void tap_memory_free(void)
{
	tap_rings_free();
	tap_formats_free();
	tap_tallies_free();
	while (tap_contexts) {
		struct tap_context *c = tap_contexts;

		tap_contexts = c->next;
		vfree(tap_cpu_of(c));
	}
	vfree(tap_script_memory);
	tap_script_memory = NULL;
}
