// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Lays out a script's memory for this machine: after what the compiler has placed come the
 * contexts, and then a ring for each. Its size is a power of two, so that a mask can bound
 * addresses.
 */
#include "staprun/base/report.h"
#include "staprun/source/bpf/script.h"
#include "staprun/source/module/kernel.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/timex.h>
#include <unistd.h>

enum {
	CACHE_LINE = 128,
	SMALL_RING = 64 << 10,
	LARGEST_DEFAULT_RING = 4 << 20,
	RING_SHARE_SHIFT =
		5, /* unasked, rings take no more than this share of what can be spared */
	PADDING = TAP_BPF_LARGEST_COPY + 1,
};

/* Handlers that interrupt others are rare, so only the first ring of each CPU is large. */
struct plan {
	uint64_t texts, contexts, stride, rings, overrun;
	uint64_t small_ring, large_ring;
};

static uint64_t aligned(uint64_t size)
{
	return (size + CACHE_LINE - 1) / CACHE_LINE * CACHE_LINE;
}

static uint64_t power_of_two(uint64_t least)
{
	uint64_t size = SMALL_RING;

	while (size < least && size >> 62 == 0)
		size *= 2;
	return size;
}

/* The list is such as "0-3" or "0,2-5". */
static unsigned possible_cpus(struct script *script)
{
	const char *list = file_text(script, "/sys/devices/system/cpu/possible");
	const char *last = list + strlen(list);

	while (last > list && last[-1] != '-' && last[-1] != ',')
		last--;
	return *last ? strtoul(last, NULL, 10) + 1 : 0;
}

static uint64_t end_of(const struct script *script, const struct plan *plan, uint64_t large_ring)
{
	return plan->rings + script->context_count * (plan->small_ring + plan->overrun) +
	       script->cpu_count * (large_ring - plan->small_ring);
}

static struct plan make_plan(const struct script *script, uint32_t wanted_ring, uint64_t limit,
			     uint64_t spare)
{
	const uint64_t *layout = script->layout;
	struct plan plan = {
		.texts = aligned(layout[TAP_BPF_MEMORY_USED]),
		.stride = aligned(layout[TAP_BPF_BUFFER_BYTES]) +
			  aligned(layout[TAP_BPF_CONTEXT_BYTES]),
		.overrun = aligned(layout[TAP_BPF_LARGEST_RECORD]),
		.small_ring = power_of_two(4 * layout[TAP_BPF_LARGEST_RECORD]),
	};

	plan.contexts = plan.texts + aligned(TAP_NAME_SIZE + sizeof(struct tap_set_up));
	plan.rings = plan.contexts + script->context_count * plan.stride;
	plan.large_ring = larger(plan.small_ring, power_of_two(wanted_ring));
	while (!wanted_ring && (layout[TAP_BPF_TRAITS] & TAP_BPF_PRINTS_WHEN_ARMED) &&
	       plan.large_ring < LARGEST_DEFAULT_RING &&
	       2 * plan.large_ring * script->cpu_count <= spare >> RING_SHARE_SHIFT &&
	       power_of_two(end_of(script, &plan, 2 * plan.large_ring)) <= limit)
		plan.large_ring *= 2;
	return plan;
}

static bool create_maps(struct script *script)
{
	static const char symbol_format[8] = "%pS";
	int *maps = script->maps;
	void *memory;

	if ((maps[TAP_BPF_MEMORY] = bpf_create_map(MAP_ARRAY, script->memory_size + PADDING, 1,
						   MAP_MAPPABLE)) < 0 ||
	    (maps[TAP_BPF_WAKER] = bpf_create_map(MAP_RING, 0, getpagesize(), 0)) < 0 ||
	    (maps[TAP_BPF_SYMBOL_FORMAT] = bpf_create_map(MAP_ARRAY, sizeof symbol_format, 1,
							  MAP_READ_ONLY_TO_PROGRAMS)) < 0 ||
	    bpf_fill_and_freeze(maps[TAP_BPF_SYMBOL_FORMAT], symbol_format) ||
	    (memory = mmap(NULL, script->memory_size + PADDING, PROT_READ | PROT_WRITE, MAP_SHARED,
			   maps[TAP_BPF_MEMORY], 0)) == MAP_FAILED)
		return explain_refusal("make the script's memory");
	/* The commands of system() must not keep the maps alive. */
	madvise(memory, script->memory_size + PADDING, MADV_DONTFORK);
	script->memory = memory;
	script->run = memory_at(script, TAP_BPF_RUN_ADDRESS);
	return true;
}

static void place_contexts(struct script *script, const struct plan *plan)
{
	uint32_t *patches = script->patches;
	uint64_t first = plan->contexts + aligned(script->layout[TAP_BPF_BUFFER_BYTES]);
	uint64_t ring = plan->rings;

	patches[TAP_BPF_PATCH_MASK] = script->memory_size - 1;
	patches[TAP_BPF_PATCH_WORD_MASK] = script->memory_size - sizeof(uint64_t);
	patches[TAP_BPF_PATCH_CONTEXTS] = first;
	patches[TAP_BPF_PATCH_STRIDE] = plan->stride;
	patches[TAP_BPF_PATCH_CPU_STRIDE] = TAP_BPF_LEVELS * plan->stride;
	patches[TAP_BPF_PATCH_LONE_CONTEXT] = first + (script->context_count - 1) * plan->stride;
	for (unsigned i = 0; i < script->context_count; i++) {
		struct tap_bpf_context *context = context_at(script, i);

		context->self = first + i * plan->stride;
		context->cpu = i / TAP_BPF_LEVELS;
		context->level = i % TAP_BPF_LEVELS;
		context->ring = ring;
		context->ring_size = context->level || context->cpu == script->cpu_count
					     ? plan->small_ring
					     : plan->large_ring;
		ring += context->ring_size + plan->overrun;
	}
}

static uint64_t place_text(struct script *script, uint64_t *address, const char *text, size_t room)
{
	memcpy(memory_at(script, *address), text, strnlen(text, room - 1));
	*address += room;
	return *address - room;
}

static void describe_run(struct script *script, const struct plan *plan,
			 const struct tap_set_up *settings)
{
	struct tap_bpf_run *run = script->run;
	struct timex clock = { 0 };
	uint64_t texts = plan->texts;

	adjtimex(&clock);
	run->tai_offset = clock.tai * UINT64_C(1000000000);
	run->has_origins = settings->flags & TAP_WITH_ORIGINS;
	run->loader_pid = settings->flags & TAP_TRACE_SELF ? -1 : 0;
	run->target_pid = settings->target_pid;
	run->namespace_pid = settings->namespace_pid;
	run->remote_id = settings->remote_id;
	run->seconds_west = settings->seconds_west;
	run->online_cpus = sysconf(_SC_NPROCESSORS_ONLN);
	run->possible_cpus = script->cpu_count;
	run->page_size = getpagesize();
	run->context_stride = plan->stride;
	run->name = place_text(script, &texts, script->file->name, TAP_NAME_SIZE);
	run->zone_name =
		place_text(script, &texts, settings->zone_name, sizeof settings->zone_name);
	run->remote_uri =
		place_text(script, &texts, settings->remote_uri, sizeof settings->remote_uri);
	run->next_due = INT64_MAX;
	run->wake_at = TAP_WOKEN;
}

bool memory_create(struct script *script, const struct tap_set_up *settings)
{
	uint64_t own_limit = script->layout[TAP_BPF_MOST_MEMORY_KB] << 10 ?: UINT64_MAX;
	uint64_t spare = kernel_memory_to_spare();
	uint64_t limit = smaller(TAP_BPF_LARGEST_MEMORY, smaller(own_limit, spare));

	script->cpu_count = possible_cpus(script);
	script->context_count = script->cpu_count * TAP_BPF_LEVELS + 1;
	if (!script->cpu_count)
		return report_error("/sys is not mounted; run: mount -t sysfs sysfs /sys");

	struct plan plan = make_plan(script, settings->ring_size, limit, spare);
	uint64_t end = end_of(script, &plan, plan.large_ring);

	script->memory_size = power_of_two(end);
	if (script->memory_size > limit)
		return report_error(
			"not enough kernel memory: the script needs %" PRIu64
			" KiB for its variables and output buffers, and %s is %" PRIu64
			" KiB; use smaller arrays, -DMAXMAPENTRIES, -DMAXSTRINGLEN or -s",
			script->memory_size >> 10,
			limit == own_limit ? "STP_MAXMEMORY"
			: limit == spare   ? "what the machine can spare"
					   : "the most for BPF",
			limit >> 10);
	report_verbose("kernel memory: %" PRIu64 " KiB for variables and output buffers",
		       script->memory_size >> 10);
	if (!create_maps(script))
		return false;
	EACH_ENTRY(data, script, TAP_BPF_DATA)
	{
		if ((*data)->numbers[0] > plan.texts ||
		    (*data)->size > plan.texts - (*data)->numbers[0])
			return report_error("%s is damaged; compile it again", script->file->path);
		memcpy(memory_at(script, (*data)->numbers[0]), (*data)->data, (*data)->size);
	}
	place_contexts(script, &plan);
	describe_run(script, &plan, settings);
	return true;
}

void memory_destroy(struct script *script)
{
	if (script->memory)
		munmap(script->memory, script->memory_size + PADDING);
	for (unsigned i = 0; i < TAP_BPF_MAPS; i++)
		if (script->maps[i] > 0)
			close(script->maps[i]);
}
