// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Up to Linux 5.10, the records of all tasks' pending returns are in one private hash table. It is
 * found by trial: a record that is in it leads back to it. Its locks cannot be had, so a bucket is
 * read through guards while other tasks change it; only the current task's records stand still.
 */
#pragma once

#include <linux/hash.h>
#include <linux/kprobes.h>
#include <linux/mm.h>

#include "tap/context.h"

enum {
	TAP_RETURN_TABLE_BITS = 6,
	TAP_MOST_BUCKET_STEPS = 1024,
};

static struct hlist_head *tap_return_table;

static bool tap_is_record(const void *link)
{
	return virt_addr_valid(link) && PageSlab(virt_to_head_page(link));
}

/* The kernel holds the bucket's lock. */
static int tap_note_return_table(struct kretprobe_instance *call, struct pt_regs *regs)
{
	struct hlist_node *link = &call->hlist;

	while (tap_is_record(link))
		link = (struct hlist_node *)link->pprev;
	tap_return_table = (struct hlist_head *)link - hash_ptr(current, TAP_RETURN_TABLE_BITS);
	return 0;
}

static noinline void tap_trial_function(void)
{
	asm volatile("nop");
}

/* If this fails, return probes cannot work either. */
static int tap_find_return_table(void)
{
	static struct kretprobe trial = { .handler = tap_note_return_table };
	void (*volatile function)(void) = tap_trial_function;

	trial.kp.addr = (void *)function;
	if (!register_kretprobe(&trial)) {
		function();
		unregister_kretprobe(&trial);
	}
	return 0;
}

#define TAP_PREPARE_PENDING_RETURNS tap_find_return_table

/* NULL on a fault. */
static void *tap_guarded_pointer(const void *place)
{
	void *pointer;

	return tap_peek(TAP_KERNEL, &pointer, (unsigned long)place, sizeof(pointer)) ? pointer
										     : NULL;
}

static bool tap_is_own_record(struct hlist_node *link)
{
	return tap_guarded_pointer(&container_of(link, struct kretprobe_instance, hlist)->task) ==
	       current;
}

/* Follows the links from `start` to `end` or to a record of the current task. */
static struct hlist_node *tap_follow_bucket(struct hlist_node *start, bool is_forward,
					    struct hlist_node *end)
{
	for (unsigned steps = 0; start && steps < TAP_MOST_BUCKET_STEPS; steps++) {
		start = is_forward ? tap_guarded_pointer(&start->next)
				   : tap_guarded_pointer(&start->pprev);
		if (start == end || tap_is_own_record(start))
			return start;
	}
	return NULL;
}

static struct kretprobe_instance *tap_next_pending(struct kretprobe_instance *call)
{
	struct hlist_head *bucket = tap_return_table + hash_ptr(current, TAP_RETURN_TABLE_BITS);
	struct hlist_node *start = call ? &call->hlist : (struct hlist_node *)bucket;

	for (unsigned tries = 0; tap_return_table && tries < 4; tries++) {
		struct hlist_node *found = tap_follow_bucket(start, true, NULL);

		if (!found)
			break;
		/* A record that moved under the search may have led it into another list. */
		if (tap_follow_bucket(found, false, start) == start)
			return container_of(found, struct kretprobe_instance, hlist);
	}
	return NULL;
}
