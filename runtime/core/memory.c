// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * All of a run's memory, which is allocated before the first handler runs. A script that asks for
 * more than the machine can spare is refused, rather than left to the out-of-memory killer.
 */
#include <linux/mm.h>
#include <linux/vmalloc.h>

#include "core/internal.h"

enum {
	TAP_SMALL_RING = 64 << 10,
	TAP_LARGEST_DEFAULT_RING = 16 << 20,
	TAP_RING_SHARE_SHIFT = 5, /* by default, the rings take up to 1/32 of the spare memory */
};

struct tap_context *tap_contexts;
static void *tap_script_memory;

static void *tap_allocate(uint64_t size)
{
	if (size > LONG_MAX)
		return NULL;
	return __vmalloc(size ?: 1, GFP_KERNEL | __GFP_ZERO | __GFP_RETRY_MAYFAIL | __GFP_NOWARN);
}

static uint64_t tap_memory_to_spare(void)
{
	return (uint64_t)(si_mem_available() / 4 * 3) << PAGE_SHIFT;
}

/* A CPU's state is followed by its scratch space, its frames and its timings. */
static uint64_t tap_frames_offset(void)
{
	return ALIGN(sizeof(struct tap_cpu), 64) + TAP_SCRATCH_SIZE;
}

static uint64_t tap_timings_offset(void)
{
	return tap_frames_offset() + ALIGN((uint64_t)tap_script.frame_size, 64);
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
		cpu->context.cpu = cpu->writer.cpu = number;
		cpu->context.frames = memory + tap_frames_offset();
		cpu->context.scratch = cpu->context.frames - TAP_SCRATCH_SIZE;
		cpu->timings = tap_script.limits.timing ? memory + tap_timings_offset() : NULL;
		per_cpu(tap_this_cpu, number) = cpu;
		*link = &cpu->context;
		link = &cpu->context.next;
	}
	return true;
}

/* Large enough for any record of a few full strings. */
static uint32_t tap_smallest_ring(void)
{
	return max_t(uint32_t, TAP_SMALL_RING, roundup_pow_of_two(tap_string_size) * 16);
}

static uint32_t tap_choose_ring_size(uint32_t requested, uint64_t spare)
{
	uint32_t size = tap_smallest_ring();

	if (requested)
		return max_t(uint32_t, size, roundup_pow_of_two(requested));
	while (tap_script.prints_when_armed && size < TAP_LARGEST_DEFAULT_RING &&
	       2ull * size * num_possible_cpus() <= spare >> TAP_RING_SHARE_SHIFT)
		size *= 2;
	return size;
}

static int tap_refuse_memory(struct tap_set_up *request, uint64_t globals, uint64_t buffers,
			     uint64_t limit, const char *limit_name)
{
	snprintf(
		request->failure, sizeof(request->failure),
		"not enough kernel memory: the script needs %llu KiB for its variables and %llu KiB for output buffers, "
		"and %s is %llu KiB; use smaller arrays, -DMAXMAPENTRIES, -DMAXSTRINGLEN or -s",
		globals >> 10, buffers >> 10, limit_name, limit >> 10);
	return -ENOMEM;
}

static int tap_memory_set_up(struct tap_set_up *request)
{
	uint64_t arrays = tap_script.memory_size ? tap_script.memory_size(nr_cpu_ids) : 0;
	uint64_t variables = arrays + tap_cpu_size() * num_possible_cpus();
	uint64_t limit = tap_memory_to_spare(),
		 cap = (uint64_t)tap_script.limits.max_memory_kb << 10;
	const char *limit_name = "what the machine can spare";
	uint64_t buffers;
	uint32_t ring_size;

	if (cap && cap < limit) {
		limit = cap;
		limit_name = "STP_MAXMEMORY";
	}
	if (request->ring_size > (uint32_t)TAP_MAX_BUFFER_MEGABYTES << 20)
		return -EINVAL;
	ring_size = tap_choose_ring_size(request->ring_size, limit - min(limit, variables));
	buffers = (uint64_t)ring_size * num_possible_cpus();
	if (arrays > limit || variables + buffers > limit)
		return tap_refuse_memory(request, variables, buffers, limit, limit_name);

	tap_script_memory = tap_allocate(arrays);
	if (!tap_script_memory || !tap_contexts_create() || tap_tallies_create() ||
	    tap_formats_prepare() || tap_rings_create(ring_size))
		return tap_refuse_memory(request, variables, buffers, VMALLOC_END - VMALLOC_START,
					 "the kernel's whole address range for them");
	if (tap_script.set_up)
		tap_script.set_up(tap_script_memory, nr_cpu_ids);
	tap_report(TAP_VERBOSE,
		   "kernel memory: %llu KiB for variables, %llu KiB for output buffers",
		   variables >> 10, buffers >> 10);
	return 0;
}

static void tap_memory_free(void)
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
