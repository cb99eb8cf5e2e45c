// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Merges the rings. Batches are numbered without gaps, so no clock or delay is involved: the next
 * one is either at the front of some ring or about to be.
 */
#include "staprun/source/module/merge.h"

#include <stdlib.h>

struct ring_reader {
	struct tap_shared_ring *shared;
	const char *data;
	uint32_t mask, head, tail;
};

void merge_open(struct merge *merge, void *mapping, const struct tap_attachment *attachment)
{
	*merge = (struct merge){
		.shared = mapping,
		.rings = allocate(attachment->ring_count, sizeof *merge->rings),
		.ring_count = attachment->ring_count,
		.next_order = attachment->first_order,
		.first_order = attachment->first_order,
		.allows_gaps = true,
	};
	for (unsigned i = 0; i < merge->ring_count; i++) {
		struct tap_shared_ring *shared = &merge->shared->rings[i];
		merge->rings[i] =
			(struct ring_reader){ shared, (char *)mapping + shared->offset,
					      shared->size - 1, shared->tail, shared->tail };
	}
	merge->current = merge->rings;
}

static const struct tap_batch *front_of(struct ring_reader *ring)
{
	if (ring->tail == ring->head)
		ring->head = __atomic_load_n(&ring->shared->head, __ATOMIC_ACQUIRE);
	return ring->tail == ring->head ? NULL
					: (const void *)(ring->data + (ring->tail & ring->mask));
}

/*
 * What a detached run left behind has gaps where it was overwritten, but is all there to be seen.
 */
static const struct tap_batch *oldest_leftover(struct merge *merge)
{
	const struct tap_batch *oldest = NULL;
	int32_t greatest_age = 0;
	for (unsigned i = 0; i < merge->ring_count; i++) {
		const struct tap_batch *batch = front_of(&merge->rings[i]);
		if (batch && (int32_t)(merge->first_order - batch->order) > greatest_age) {
			greatest_age = merge->first_order - batch->order;
			oldest = batch;
			merge->current = &merge->rings[i];
		}
	}
	merge->allows_gaps = oldest;
	return oldest;
}

static const struct tap_batch *next_batch(struct merge *merge)
{
	const struct tap_batch *batch = merge->allows_gaps ? oldest_leftover(merge) : NULL;
	for (unsigned tried = 0; !batch && tried < merge->ring_count; tried++) {
		batch = front_of(merge->current);
		if (batch && batch->order == merge->next_order) {
			merge->next_order++;
			break;
		}
		batch = NULL;
		if (++merge->current == merge->rings + merge->ring_count)
			merge->current = merge->rings;
	}
	return batch;
}

/*
 * Takes `first` and the batches that come next both in its ring and in order. Returns their size.
 */
static uint32_t take_run(struct merge *merge, const struct tap_batch *first, size_t enough)
{
	struct ring_reader *ring = merge->current;
	uint32_t waiting = ring->head - ring->tail, size = first->size, order = merge->next_order;
	unsigned flags = first->flags;
	while (!merge->allows_gaps && size < waiting && size < enough) {
		const struct tap_batch *batch = (const void *)((const char *)first + size);
		if (batch->order != order)
			break;
		order++;
		flags |= batch->flags;
		size += batch->size;
	}
	merge->next_order = order;
	merge->seen_flags |= flags;
	ring->tail += size;
	return size;
}

bool merge_collect(struct merge *merge, struct buffer *out, size_t enough)
{
	merge->seen_flags = 0;
	for (const struct tap_batch *batch; out->length < enough && (batch = next_batch(merge));)
		buffer_add(out, batch, take_run(merge, batch, enough - out->length));
	for (struct ring_reader *ring = merge->rings; ring < merge->rings + merge->ring_count;
	     ring++)
		if (ring->shared->tail != ring->tail)
			__atomic_store_n(&ring->shared->tail, ring->tail, __ATOMIC_RELEASE);
	return out->length >= enough;
}

void merge_close(struct merge *merge)
{
	free(merge->rings);
}
