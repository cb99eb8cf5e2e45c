// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Registers as they were when a function was entered, for probes further into it. A call is known
 * by its thread and its frame's address. Nothing says when it is over, so a slot is simply reused;
 * the check word shows whether a slot still holds the value that is wanted, and whole.
 */
#include <linux/hash.h>
#include <linux/slab.h>

#include "core/mechanism.h"
#include "services/frame.h"

enum {
	SLOT_BITS = 13
};

struct slot {
	u64 value, check;
};

static struct slot *slots;

static int start(void)
{
	slots = tap_allocate_table(1 << SLOT_BITS, sizeof(*slots), "functions' arguments");
	return slots ? 0 : -ENOMEM;
}

static void stop(void)
{
	kvfree(slots);
}

TAP_SERVICE(entry_value_service, start, stop);

static u64 tag_of(int64_t key, unsigned long frame)
{
	return (((u64)current->pid << 32 | key) * GOLDEN_RATIO_64 + frame + 1) * GOLDEN_RATIO_64;
}

static struct slot *slot_of(u64 tag)
{
	return &slots[tag >> (64 - SLOT_BITS)];
}

void tap_entry_value_keep(struct tap_context *c, int64_t key, int64_t value, int64_t frame_offset)
{
	u64 tag = tag_of(key,
			 tap_frame_word(c, tap_frame_convention(c)->stack_pointer) + frame_offset);

	*slot_of(tag) = (struct slot){ value, value ^ tag };
}

int64_t tap_entry_value(struct tap_context *c, int64_t key, int64_t frame)
{
	u64 tag = tag_of(key, frame);
	struct slot slot = *slot_of(tag);

	barrier();
	if ((slot.value ^ slot.check) == tag)
		return slot.value;
	tap_fail(
		c,
		"the value is no longer in its register, and was not recorded when this call began");
	return 0;
}
