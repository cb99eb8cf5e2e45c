// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Waiting for the locks of globals. Patience is counted in pauses, not read from a clock, so a
 * waiter whose own virtual CPU is descheduled loses none of it.
 */
#include "tap/lock.h"

/* Most handlers are over before a pause would be. */
#define EAGER_TRIES 64

/* Two scripts that each fire inside the other's handler can deadlock until one gives up. */
#define NESTED_PATIENCE 200

static bool keep_waiting(uint32_t *tries)
{
	if (++*tries <= EAGER_TRIES)
		return true;
	if (*tries - EAGER_TRIES > NESTED_PATIENCE && tap_is_nested())
		return false;
	tap_pause();
	return *tries - EAGER_TRIES <= tap_lock_patience;
}

static bool change_word(struct tap_lock *lock, uint32_t clear, uint32_t set)
{
	uint32_t word = TAP_LOAD(lock->word);

	return !(word & set) && tap_swap_if(&lock->word, word, (word & ~clear) | set);
}

static bool has_sharers(struct tap_lock *lock)
{
	if (!lock->adder_offset)
		return TAP_LOAD(lock->word) != TAP_LOCK_WRITER;
	for (struct tap_context *c = tap_contexts; c; c = c->next)
		if (TAP_LOAD(*(uint32_t *)tap_per_cpu(c, lock->adder_offset)))
			return true;
	return false;
}

/* A writer first shuts out newcomers, then waits for those inside, so it cannot be starved. */
static bool wait_to_write(struct tap_lock *lock)
{
	uint32_t tries = 0;

	while (!change_word(lock, 0, TAP_LOCK_WRITER))
		if (!keep_waiting(&tries))
			return false;
	while (has_sharers(lock)) {
		if (keep_waiting(&tries))
			continue;
		/* Only readers that leave can make this fail. */
		while (!change_word(lock, TAP_LOCK_WRITER, 0))
			;
		return false;
	}
	return true;
}

bool tap_lock_wait(struct tap_context *c, struct tap_lock *lock, enum tap_lock_mode mode)
{
	uint32_t tries = 0;

	if (mode >= TAP_LOCK_WRITE)
		return wait_to_write(lock);
	while ((TAP_LOAD(lock->word) & TAP_LOCK_WRITER) || !tap_lock_try(c, lock, mode))
		if (!keep_waiting(&tries))
			return false;
	return true;
}

bool tap_lock_all(struct tap_context *c, const struct tap_lock_use *uses, unsigned count)
{
	for (unsigned i = 0; i < count; i++) {
		if (!tap_lock(c, uses[i].lock, uses[i].mode)) {
			tap_unlock_all(c, uses, i);
			return false;
		}
	}
	return true;
}

void tap_unlock_all(struct tap_context *c, const struct tap_lock_use *uses, unsigned count)
{
	while (count--)
		tap_unlock(c, uses[count].lock, uses[count].mode);
}
