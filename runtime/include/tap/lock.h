// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Locks for a script's globals, and the per-CPU totals that spare most handlers from sharing one. A
 * handler takes all its locks at once, in one order common to all handlers, and with interrupts
 * off, so no two of one script can deadlock. Every wait is bounded all the same. The unit is
 * data/lock.
 */
#pragma once

#include "tap/context.h"

#define TAP_LOCK_WRITER 0x80000000u

struct tap_lock {
	uint32_t word; /* TAP_LOCK_WRITER, plus the number of readers */
	/* If not 0, the offset of a per-CPU uint32_t that says "I am adding". */
	uint32_t adder_offset;
} __attribute__((aligned(64)));

/* Readers share a lock with readers, and adders with adders. No lock has both. */
enum tap_lock_mode {
	TAP_LOCK_READ,
	TAP_LOCK_ADD,
	TAP_LOCK_WRITE, /* shuts out readers */
	TAP_LOCK_COLLECT, /* shuts out adders */
};

struct tap_lock_use {
	struct tap_lock *lock;
	enum tap_lock_mode mode;
};

/* How many pauses, of about a microsecond, a wait may take. The script's C defines it. */
extern const uint32_t tap_lock_patience;

/* These return false, holding nothing, when patience runs out. */
bool tap_lock_wait(struct tap_context *c, struct tap_lock *lock, enum tap_lock_mode mode);
bool tap_lock_all(struct tap_context *c, const struct tap_lock_use *uses, unsigned count);
void tap_unlock_all(struct tap_context *c, const struct tap_lock_use *uses, unsigned count);

/* A CPU with no atomic instructions is alone in its machine. */
static inline bool tap_swap_if(uint32_t *word, uint32_t expected, uint32_t desired)
{
#if __GCC_ATOMIC_INT_LOCK_FREE == 2
	return __atomic_compare_exchange_n(word, &expected, desired, false, __ATOMIC_SEQ_CST,
					   __ATOMIC_RELAXED);
#else
	return *word == expected && (*word = desired, true);
#endif
}

#if __GCC_ATOMIC_INT_LOCK_FREE == 2
#define TAP_LOAD(place) __atomic_load_n(&(place), __ATOMIC_SEQ_CST)
#define TAP_PUBLISH(place, value) __atomic_store_n(&(place), value, __ATOMIC_RELEASE)
#else
#define TAP_LOAD(place) (*(volatile __typeof__(place) *)&(place))
#define TAP_PUBLISH(place, value) (TAP_LOAD(place) = (value))
#endif

/* Where a CPU keeps a per-CPU item, given its offset in the area that begins with them. */
static inline void *tap_per_cpu(struct tap_context *c, uint32_t offset)
{
	return (char *)(c + 1) + offset;
}

/* Succeeds only if there is plainly nobody to wait for. */
static inline bool tap_lock_try(struct tap_context *c, struct tap_lock *lock,
				enum tap_lock_mode mode)
{
	if (mode == TAP_LOCK_WRITE)
		return tap_swap_if(&lock->word, 0, TAP_LOCK_WRITER);
	if (mode == TAP_LOCK_COLLECT)
		return false;
	if (mode == TAP_LOCK_READ) {
		uint32_t readers = TAP_LOAD(lock->word) & ~TAP_LOCK_WRITER;

		return tap_swap_if(&lock->word, readers, readers + 1);
	}

	uint32_t *adding = tap_per_cpu(c, lock->adder_offset);

	tap_swap_if(adding, 0, 1);
	if (!TAP_LOAD(lock->word))
		return true;
	TAP_PUBLISH(*adding, 0);
	return false;
}

static inline bool tap_lock(struct tap_context *c, struct tap_lock *lock, enum tap_lock_mode mode)
{
	return TAP_LIKELY(tap_lock_try(c, lock, mode)) || tap_lock_wait(c, lock, mode);
}

static inline void tap_unlock(struct tap_context *c, struct tap_lock *lock, enum tap_lock_mode mode)
{
	if (mode >= TAP_LOCK_WRITE) {
		TAP_PUBLISH(lock->word, 0);
	} else if (mode == TAP_LOCK_ADD) {
		TAP_PUBLISH(*(uint32_t *)tap_per_cpu(c, lock->adder_offset), 0);
	} else {
#if __GCC_ATOMIC_INT_LOCK_FREE == 2
		__atomic_fetch_sub(&lock->word, 1, __ATOMIC_RELEASE);
#else
		lock->word--;
#endif
	}
}
