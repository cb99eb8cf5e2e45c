// SPDX-License-Identifier: GPL-2.0-or-later
/* Sizes the table of system calls in progress from the machine's memory, and hands out records. */
#include "probes/syscall/pending.h"

#include <linux/mm.h>
#include <linux/sizes.h>
#include <linux/slab.h>

#include "core/mechanism.h"

enum {
	SHARE_OF_MEMORY = 256,
	MAX_TABLE_SIZE = SZ_16M,
	MIN_BUCKETS = 16,
};

int tap_pending_create(struct tap_pending *table, size_t record_size)
{
	static const char purpose[] = "the system calls in progress";
	unsigned long pages = totalram_pages() / SHARE_OF_MEMORY;
	size_t budget = min_t(unsigned long, pages, MAX_TABLE_SIZE / PAGE_SIZE) * PAGE_SIZE;

	budget = min_t(uint64_t, budget, tap_memory_left() / 2);
	table->record_size = ALIGN(record_size, sizeof(uint64_t));
	table->bucket_bits =
		ilog2(max_t(size_t, budget / TAP_PENDING_WAYS / table->record_size, MIN_BUCKETS));
	table->buckets =
		tap_allocate_table(1 << table->bucket_bits, sizeof(*table->buckets), purpose);
	if (table->buckets)
		table->records = tap_allocate_table(TAP_PENDING_WAYS << table->bucket_bits,
						    table->record_size, purpose);
	if (table->records)
		return 0;
	tap_pending_destroy(table);
	return -ENOMEM;
}

void tap_pending_clear(struct tap_pending *table)
{
	if (table->buckets)
		memset(table->buckets, 0, sizeof(*table->buckets) << table->bucket_bits);
}

void tap_pending_destroy(struct tap_pending *table)
{
	kvfree(table->buckets);
	kvfree(table->records);
	*table = (struct tap_pending){ 0 };
}

void *tap_pending_claim(const struct tap_pending *table)
{
	struct tap_pending_bucket *bucket = tap_pending_bucket(table);
	int way = tap_pending_find(bucket); /* left by a call whose return went unreported */

	while (way < 0) {
		uint32_t unused = ~READ_ONCE(bucket->used);

		if (!unused)
			return NULL;
		if (!test_and_set_bit_lock(__ffs(unused), &bucket->used))
			way = __ffs(unused);
	}
	WRITE_ONCE(bucket->owners[way], current);
	return tap_pending_record(table, bucket, way);
}
