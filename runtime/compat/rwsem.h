// SPDX-License-Identifier: GPL-2.0-or-later
/* Ends a read of a semaphore, but only if that would wake nobody. The kernel has no such call. */
#pragma once

#include <linux/rwsem.h>

#ifndef CONFIG_PREEMPT_RT
/*
 * The count holds the readers above a few flags, one of which is set while a task waits. Where the
 * readers begin is private to the kernel, so it is found by trial.
 */
static long tap_one_reader;

static inline void tap_learn_rwsem(void)
{
	static DECLARE_RWSEM(trial);

	down_read(&trial);
	tap_one_reader = atomic_long_read(&trial.count);
	up_read(&trial);
}

static inline bool tap_up_read_if_quiet(struct rw_semaphore *semaphore)
{
	long count = atomic_long_read(&semaphore->count);

	while (count > 0 && !(count & (tap_one_reader - 1)))
		if (atomic_long_try_cmpxchg_release(&semaphore->count, &count,
						    count - tap_one_reader))
			return true;
	return false;
}
#else
#define tap_learn_rwsem() ((void)0)

/* Linux 5.15 moved the count into a part that rwlocks share. */
#ifdef __RWBASE_INITIALIZER
#define TAP_READERS(semaphore) (&(semaphore)->rwbase.readers)
#else
#define TAP_READERS(semaphore) (&(semaphore)->readers)
#endif

/*
 * A real-time kernel counts readers from a large negative number. A writer takes that away and
 * waits, and the reader that brings the count to zero wakes it.
 */
static inline bool tap_up_read_if_quiet(struct rw_semaphore *semaphore)
{
	int count = atomic_read(TAP_READERS(semaphore));

	while (count != 1)
		if (atomic_try_cmpxchg_release(TAP_READERS(semaphore), &count, count - 1))
			return true;
	return false;
}
#endif
