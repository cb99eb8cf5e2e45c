// SPDX-License-Identifier: GPL-2.0-or-later
/* The memory that the kernel takes for a return probe's slots. */
#pragma once

#include <linux/kprobes.h>
#include <linux/log2.h>

static inline uint64_t tap_kretprobe_pool_size(unsigned slots, size_t data_size)
{
	size_t slot = sizeof(struct kretprobe_instance) + data_size + sizeof(long);

#ifdef OBJPOOL_NR_OBJECT_MAX
	/* From Linux 6.7, each possible CPU has its share of the slots, and a ring for them all. */
	unsigned cpus = num_possible_cpus();
	uint64_t share = sizeof(struct objpool_slot) + roundup_pow_of_two(slots) * sizeof(void *) +
			 (uint64_t)DIV_ROUND_UP(slots, cpus) * slot;

	/* The pages of a share are listed and mapped, for a few hundred bytes more. */
	return (ALIGN(share, PAGE_SIZE) + share / 256 + 256) * cpus;
#else
	return (uint64_t)slots * roundup_pow_of_two(slot);
#endif
}
