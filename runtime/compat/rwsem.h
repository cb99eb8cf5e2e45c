// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Ends a read of a semaphore, but only if that would wake nobody. The kernel has no such call. Its
 * count holds the readers above a few flags, one of which is set while a task waits. Where the
 * readers begin is private to the kernel, so it is found by trial.
 */
#pragma once

#include <linux/rwsem.h>

#ifndef CONFIG_PREEMPT_RT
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
#define tap_up_read_if_quiet(semaphore) false
#endif
