// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Records that a task keeps from a system call's entry to its return: a fixed table, without locks.
 * Only a record's own task touches it. The unit is probes/syscall/pending.
 */
#pragma once

#include <linux/compiler.h>
#include <linux/hash.h>
#include <linux/sched.h>

enum {
	TAP_PENDING_WAYS = 32
};

struct tap_pending_bucket {
	unsigned long used; /* a bit for each way */
	struct task_struct *owners[TAP_PENDING_WAYS];
};

struct tap_pending {
	struct tap_pending_bucket *buckets;
	unsigned bucket_bits;
	char *records;
	size_t record_size;
};

int tap_pending_create(struct tap_pending *table, size_t record_size);
void tap_pending_clear(struct tap_pending *table); /* while no task can be using it */
void tap_pending_destroy(struct tap_pending *table);

static inline struct tap_pending_bucket *tap_pending_bucket(const struct tap_pending *table)
{
	return &table->buckets[hash_ptr(current, table->bucket_bits)];
}

/* The current task's way in its bucket, or -1. Inline because every return asks. */
static inline int tap_pending_find(const struct tap_pending_bucket *bucket)
{
	for (unsigned long used = READ_ONCE(bucket->used); used; used &= used - 1)
		if (READ_ONCE(bucket->owners[__ffs(used)]) == current)
			return __ffs(used);
	return -1;
}

static inline void *tap_pending_record(const struct tap_pending *table,
				       const struct tap_pending_bucket *bucket, int way)
{
	size_t index = (bucket - table->buckets) * TAP_PENDING_WAYS + way;

	return table->records + index * table->record_size;
}

static inline void tap_pending_release(struct tap_pending_bucket *bucket, int way)
{
	WRITE_ONCE(bucket->owners[way], NULL);
	clear_bit_unlock(way, &bucket->used);
}

/* A record for the current task, not cleared; NULL if there is no room. */
void *tap_pending_claim(const struct tap_pending *table);
