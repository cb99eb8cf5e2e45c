// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The rings' memory: one ring for each CPU and one for messages, mapped here and into staprun.
 *
 * Each side maps a ring twice in a row, and all four addresses of a byte must have one colour in
 * the data cache (compat/data_cache.h). So every region is a whole number of colour spans, and
 * starts on one on both sides.
 */
#include <linux/highmem.h>
#include <linux/mm.h>
#include <linux/vmalloc.h>

#include "compat/data_cache.h"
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
	return ALIGN(sizeof(*tap_shared) + tap_ring_count() * sizeof(tap_shared->rings[0]),
		     TAP_COLOUR_SPAN);
}

static uint64_t tap_ring_size(uint64_t wanted)
{
	return max_t(uint64_t, wanted, TAP_COLOUR_SPAN);
}

static struct tap_region tap_shared_region;
static uint64_t tap_mapping_size;

/* Each page is listed twice here, and twice in the page tables of both the kernel and staprun. */
static uint64_t tap_rings_memory(uint64_t size)
{
	uint64_t data = tap_ring_size(size) * num_possible_cpus() + tap_ring_size(TAP_MESSAGE_RING);

	return data + (data >> PAGE_SHIFT) * 6 * sizeof(long) + tap_shared_size();
}

/*
 * Returns the start of `copies` views of the region in a row. vmap() cannot be asked for a colour,
 * so it is given a few pages more, and the region starts with the first that has the right one.
 */
static void *tap_region_create(struct tap_region *region, size_t size, unsigned copies)
{
	unsigned count = size >> PAGE_SHIFT;
	unsigned listed = copies * count + (TAP_COLOUR_SPAN >> PAGE_SHIFT) - 1;
	void *start;

	region->pages = tap_allocate((uint64_t)listed * sizeof(*region->pages));
	if (!region->pages)
		return NULL;
	for (; region->count < count; region->count++) {
		struct page *page =
			alloc_page(GFP_HIGHUSER | __GFP_ZERO | __GFP_RETRY_MAYFAIL | __GFP_NOWARN);

		if (!page)
			return NULL;
		/* It was zeroed at another address, whose write-back must not come later. */
		flush_dcache_page(page);
		region->pages[region->count] = page;
		cond_resched();
	}
	for (unsigned i = count; i < listed; i++)
		region->pages[i] = region->pages[i - count];
	region->mapping = vmap(region->pages, listed, VM_MAP, tap_shared_protection(PAGE_KERNEL));
	start = PTR_ALIGN(region->mapping, TAP_COLOUR_SPAN);
	region->first = (start - region->mapping) >> PAGE_SHIFT;
	return start;
}

static void tap_region_free(struct tap_region *region)
{
	vunmap(region->mapping);
	for (unsigned i = 0; i < region->count; i++)
		__free_page(region->pages[i]);
	vfree(region->pages);
	*region = (struct tap_region){};
}

/* Advances the address. */
static int tap_region_map(const struct tap_region *region, unsigned copies,
			  struct vm_area_struct *area, unsigned long *address)
{
	unsigned long count = (unsigned long)copies * region->count, left = count;
	int error = vm_insert_pages(area, *address, region->pages + region->first, &left);

	*address += count << PAGE_SHIFT;
	return error;
}

static __cold int tap_rings_create(uint32_t size)
{
	struct tap_shared_ring *shared;

	tap_shared = tap_region_create(&tap_shared_region, tap_shared_size(), 1);
	if (!tap_shared)
		return -ENOMEM;
	tap_shared->wake_at = TAP_WOKEN;
	tap_mapping_size = tap_shared_size();
	shared = tap_shared->rings;
	TAP_EACH_RING(ring) {
		struct tap_writer *writer = container_of(ring, struct tap_writer, ring);
		bool is_for_messages = writer == &tap_message_writer;

		ring->size = tap_ring_size(is_for_messages ? TAP_MESSAGE_RING : size);
		ring->data = tap_region_create(&ring->region, ring->size, 2);
		if (!ring->data)
			return -ENOMEM;
		ring->shared = shared++;
		ring->shared->size = ring->size;
		ring->shared->offset = tap_mapping_size;
		ring->part_shift = __ffs(ring->size / 256);
		ring->second_view = ring->data + ring->size;
		writer->cursor = writer->limit = ring->data;
		tap_begin_batch(writer);
		tap_mapping_size += 2ull * ring->size;
	}
	return 0;
}

static void tap_rings_free(void)
{
	TAP_EACH_RING(ring) {
		tap_region_free(&ring->region);
		*ring = (struct tap_ring){};
	}
	tap_region_free(&tap_shared_region);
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

static __cold int tap_rings_map(struct vm_area_struct *area)
{
	unsigned long address = area->vm_start;
	int error;

	if (area->vm_pgoff || area->vm_end - address != tap_mapping_size ||
	    !(area->vm_flags & VM_SHARED) || !IS_ALIGNED(address, TAP_COLOUR_SPAN))
		return -EINVAL;
	area->vm_page_prot = tap_shared_protection(area->vm_page_prot);
	error = tap_region_map(&tap_shared_region, 1, area, &address);
	TAP_EACH_RING(ring)
		error = error ?: tap_region_map(&ring->region, 2, area, &address);
	return error;
}
