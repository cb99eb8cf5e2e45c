// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Objects of one size, for hooks. Under PREEMPT_RT the allocator's locks sleep, whatever the flags
 * say, and a tracepoint runs with preemption off. So hooks take and return spare objects, and a
 * worker keeps up the stock. The unit is services/pool.
 */
#pragma once

#include <linux/spinlock.h>
#include <linux/workqueue.h>

struct tap_pool {
	raw_spinlock_t lock;
	void *spares; /* each holds the address of the next */
	unsigned spare_count, taken_count;
	unsigned least_stock;
	size_t size;
	struct work_struct upkeep;
};

/* These may sleep. All objects must be back before the pool is closed. */
void tap_pool_open(struct tap_pool *pool, size_t size);
void tap_pool_restock(struct tap_pool *pool);
void tap_pool_close(struct tap_pool *pool);

/*
 * These may wake the worker, and so are not for use inside the scheduler. An object comes zeroed,
 * or is NULL if the stock or the run's budget has run out. Do not hold a raw lock to take one.
 */
void *tap_pool_take(struct tap_pool *pool);
void tap_pool_return(struct tap_pool *pool, void *object);
