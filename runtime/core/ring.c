// SPDX-License-Identifier: GPL-2.0-or-later
/* The rings' memory: one ring for each CPU and one for messages, mapped here and into staprun. */
#include <linux/mm.h>
#include <linux/vmalloc.h>

#include "core/internal.h"

enum {
	TAP_MESSAGE_RING = 64 << 10
};

/* The message ring comes first. */
static struct tap_ring *tap_ring_after(struct tap_ring *ring)
{
	struct tap_context *next = tap_contexts;

	if (ring != &tap_message_writer.ring)
		next = container_of(ring, struct tap_cpu, writer.ring)->context.next;
	return next ? &tap_cpu_of(next)->writer.ring : NULL;
}

static unsigned tap_ring_count(void)
{
	return num_possible_cpus() + 1;
}

#define TAP_EACH_RING(ring) \
	for (struct tap_ring *ring = &tap_message_writer.ring; ring; ring = tap_ring_after(ring))

static size_t tap_shared_size(void)
{
	return PAGE_ALIGN(sizeof(*tap_shared) + tap_ring_count() * sizeof(tap_shared->rings[0]));
}

static uint64_t tap_mapping_size;

/* Each page is listed twice here, and twice in the page tables of both the kernel and staprun. */
static uint64_t tap_rings_memory(uint64_t size)
{
	uint64_t data = size * num_possible_cpus() + TAP_MESSAGE_RING;

	return data + (data >> PAGE_SHIFT) * 6 * sizeof(long) + tap_shared_size();
}

static bool tap_ring_create(struct tap_ring *ring, uint32_t size)
{
	unsigned count = size >> PAGE_SHIFT;

	ring->size = size;
	ring->pages = tap_allocate(2ull * count * sizeof(*ring->pages));
	if (!ring->pages)
		return false;
	for (unsigned i = 0; i < count; i++) {
		ring->pages[i] =
			alloc_page(GFP_HIGHUSER | __GFP_ZERO | __GFP_RETRY_MAYFAIL | __GFP_NOWARN);
		ring->pages[i + count] = ring->pages[i];
		if (!ring->pages[i])
			return false;
		cond_resched();
	}
	ring->data = vmap(ring->pages, 2 * count, VM_MAP, PAGE_KERNEL);
	return ring->data;
}

static int tap_rings_create(uint32_t size)
{
	struct tap_shared_ring *shared;

	tap_shared = tap_allocate(tap_shared_size());
	if (!tap_shared)
		return -ENOMEM;
	tap_shared->wake_at = TAP_WOKEN;
	tap_mapping_size = tap_shared_size();
	shared = tap_shared->rings;
	TAP_EACH_RING(ring) {
		bool is_for_messages = ring == &tap_message_writer.ring;

		if (!tap_ring_create(ring, max_t(uint32_t, PAGE_SIZE,
						 is_for_messages ? TAP_MESSAGE_RING : size)))
			return -ENOMEM;
		ring->shared = shared++;
		ring->shared->size = ring->size;
		ring->shared->offset = tap_mapping_size;
		tap_mapping_size += 2ull * ring->size;
	}
	return 0;
}

static void tap_rings_free(void)
{
	TAP_EACH_RING(ring) {
		vunmap(ring->data);
		for (unsigned i = 0; ring->pages && i < ring->size >> PAGE_SHIFT && ring->pages[i];
		     i++)
			__free_page(ring->pages[i]);
		vfree(ring->pages);
		*ring = (struct tap_ring){};
	}
	vfree(tap_shared);
	tap_shared = NULL;
}

static void tap_rings_attach(struct tap_attachment *attachment)
{
	*attachment = (struct tap_attachment){
		.ring_count = tap_ring_count(),
		.mapping_size = tap_mapping_size,
		.first_order = atomic_read(&tap_next_order),
	};
	/* Every batch before that one must be in its ring by the time the reader looks. */
	if (tap_session.phase == TAP_STARTED)
		kick_all_cpus_sync();
	TAP_EACH_RING(ring) {
		attachment->overwritten.lines += ring->overwritten.lines;
		attachment->overwritten.prints += ring->overwritten.prints;
		attachment->overwritten.messages += ring->overwritten.messages;
		ring->overwritten = (struct tap_loss){};
	}
}

static int tap_rings_map(struct vm_area_struct *area)
{
	unsigned long address = area->vm_start;
	int error = 0;

	if (area->vm_pgoff || area->vm_end - address != tap_mapping_size ||
	    !(area->vm_flags & VM_SHARED))
		return -EINVAL;
	for (size_t at = 0; at < tap_shared_size() && !error; at += PAGE_SIZE, address += PAGE_SIZE)
		error = vm_insert_page(area, address, vmalloc_to_page((char *)tap_shared + at));
	TAP_EACH_RING(ring) {
		unsigned long count = 2ul * (ring->size >> PAGE_SHIFT), left = count;

		error = error ?: vm_insert_pages(area, address, ring->pages, &left);
		address += count << PAGE_SHIFT;
	}
	return error;
}
