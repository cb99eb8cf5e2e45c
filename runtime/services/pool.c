// SPDX-License-Identifier: GPL-2.0-or-later
/* Keeps a stock of objects that grows and shrinks with the number in use. */
#include "services/pool.h"

#include <linux/log2.h>
#include <linux/sizes.h>
#include <linux/slab.h>

#include "core/mechanism.h"

/* Bounds on the stock while little is in use. It has to last until the worker gets a CPU. */
enum {
	STOCK_OBJECTS = 1024,
	STOCK_BYTES = SZ_512K,
	STOCK_SHARE_OF_BUDGET = 16,
};

/* The allocator rounds up. */
static size_t footprint(const struct tap_pool *pool)
{
	return roundup_pow_of_two(pool->size);
}

static void *allocate(const struct tap_pool *pool, gfp_t flags)
{
	void *object;

	if (!tap_borrow_memory(footprint(pool)))
		return NULL;
	object = kmalloc(pool->size, flags | __GFP_NORETRY | __GFP_NOWARN);
	if (!object)
		tap_return_memory(footprint(pool));
	return object;
}

static void release(const struct tap_pool *pool, void *object)
{
	kfree(object);
	tap_return_memory(footprint(pool));
}

static void push(struct tap_pool *pool, void *object, bool was_taken)
{
	unsigned long flags;

	raw_spin_lock_irqsave(&pool->lock, flags);
	*(void **)object = pool->spares;
	pool->spares = object;
	pool->spare_count++;
	pool->taken_count -= was_taken;
	raw_spin_unlock_irqrestore(&pool->lock, flags);
}

static void *pop(struct tap_pool *pool, bool is_taken)
{
	unsigned long flags;
	void *object;

	raw_spin_lock_irqsave(&pool->lock, flags);
	object = pool->spares;
	if (object) {
		pool->spares = *(void **)object;
		pool->spare_count--;
		pool->taken_count += is_taken;
	}
	raw_spin_unlock_irqrestore(&pool->lock, flags);
	return object;
}

/* Whether there are fewer spares than this many quarters of the full stock. */
static bool is_below(const struct tap_pool *pool, unsigned quarters)
{
	unsigned stock = pool->least_stock + READ_ONCE(pool->taken_count) / 2;

	return 4 * READ_ONCE(pool->spare_count) < quarters * stock;
}

void tap_pool_restock(struct tap_pool *pool)
{
	void *object;

	while (is_below(pool, 4) && (object = allocate(pool, GFP_KERNEL))) {
		push(pool, object, false);
		cond_resched();
	}
	while (!is_below(pool, 8) && (object = pop(pool, false))) {
		release(pool, object);
		cond_resched();
	}
}

static void keep_up(struct work_struct *work)
{
	tap_pool_restock(container_of(work, struct tap_pool, upkeep));
}

void tap_pool_open(struct tap_pool *pool, size_t size)
{
	size_t bytes = min_t(uint64_t, STOCK_BYTES, tap_memory_left() / STOCK_SHARE_OF_BUDGET);

	*pool = (struct tap_pool){ .size = max(size, sizeof(void *)) };
	pool->least_stock = clamp_t(size_t, bytes / footprint(pool), 1, STOCK_OBJECTS);
	raw_spin_lock_init(&pool->lock);
	INIT_WORK(&pool->upkeep, keep_up);
	tap_pool_restock(pool);
}

void tap_pool_close(struct tap_pool *pool)
{
	void *object;

	cancel_work_sync(&pool->upkeep);
	while ((object = pop(pool, false)))
		release(pool, object);
}

void *tap_pool_take(struct tap_pool *pool)
{
	void *object;

	/* Where the allocator does not sleep, a worker that falls behind need not cost a hit. */
	while (!(object = pop(pool, true)) && !IS_ENABLED(CONFIG_PREEMPT_RT) &&
	       (object = allocate(pool, GFP_ATOMIC)))
		push(pool, object, false);
	if (is_below(pool, 3))
		queue_work(system_highpri_wq, &pool->upkeep);
	return object ? memset(object, 0, pool->size) : NULL;
}

void tap_pool_return(struct tap_pool *pool, void *object)
{
	push(pool, object, true);
	if (!is_below(pool, 16))
		queue_work(system_highpri_wq, &pool->upkeep);
}
