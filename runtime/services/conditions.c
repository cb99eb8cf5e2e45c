// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Arms probes as soon as their conditions become true. It disarms them only once those have been
 * false for a while, so that one which keeps changing loses no hit. Handlers test their conditions
 * all the same.
 */
#include "tap/conditions.h"

#include <linux/irq_work.h>
#include <linux/jiffies.h>
#include <linux/workqueue.h>

#include "core/mechanism.h"

#define LINGERING HZ
#define CHECK_PERIOD (HZ / 4)

static void follow(struct work_struct *work);

static DECLARE_DELAYED_WORK(follower, follow);
static bool is_following;
static atomic_t is_hurried; /* or a probe on that interrupt could raise it again and again */

static void hurry_follower(struct irq_work *work)
{
	mod_delayed_work(system_unbound_wq, &follower, 0);
}

/* A handler may hold the scheduler's locks, so it cannot queue work itself. */
static struct irq_work hurry = { .func = hurry_follower };

void tap_review_conditions(void)
{
	smp_mb(); /* pairs with that in reconsider() */
	for (unsigned i = 1; i <= tap_script.condition_count; i++) {
		if (!tap_condition_holds(i))
			continue;
		WRITE_ONCE(tap_script.conditions[i].last_true, jiffies);
		if (!tap_is_wanted(i) && READ_ONCE(is_following) && !atomic_xchg(&is_hurried, true))
			irq_work_queue(&hurry);
	}
}

void tap_await_arming(void)
{
	irq_work_sync(&hurry);
	flush_delayed_work(&follower);
}

static bool was_lately_true(unsigned index)
{
	struct tap_condition *condition = &tap_script.conditions[index];

	if (tap_condition_holds(index))
		WRITE_ONCE(condition->last_true, jiffies);
	return jiffies - READ_ONCE(condition->last_true) < LINGERING;
}

/* Returns whether the answer has changed, if only for a moment. */
static bool reconsider(unsigned index)
{
	struct tap_condition *condition = &tap_script.conditions[index];
	bool was_wanted = condition->is_wanted;

	if (was_lately_true(index)) {
		WRITE_ONCE(condition->is_wanted, true);
		return !was_wanted;
	}
	/* A handler that makes it true now either is seen below, or sees this. */
	smp_store_mb(condition->is_wanted, false);
	if (was_lately_true(index))
		WRITE_ONCE(condition->is_wanted, true);
	return was_wanted || condition->is_wanted;
}

static void follow(struct work_struct *work)
{
	unsigned wanted = 0;
	bool has_changed = false;

	atomic_xchg(&is_hurried, false);
	for (unsigned i = 1; i <= tap_script.condition_count; i++) {
		has_changed |= reconsider(i);
		wanted += tap_is_wanted(i);
	}
	for (unsigned i = 0; has_changed && i < tap_script.group_count && !tap_stopping(); i++)
		if (tap_script.groups[i].mechanism->follow_conditions)
			tap_script.groups[i].mechanism->follow_conditions();
	if (has_changed)
		tap_report(TAP_VERBOSE, "probes are now armed for %u of %u conditions", wanted,
			   tap_script.condition_count);
	if (wanted)
		queue_delayed_work(system_unbound_wq, &follower, CHECK_PERIOD);
}

static int take_first_look(const struct tap_site *sites, unsigned count)
{
	for (unsigned i = 1; i <= tap_script.condition_count; i++) {
		tap_script.conditions[i].last_true = jiffies - LINGERING;
		reconsider(i);
	}
	return 0;
}

static void do_nothing(void)
{
}

static int start_following(const struct tap_site *sites, unsigned count)
{
	smp_store_mb(is_following, true);
	queue_delayed_work(system_unbound_wq, &follower, 0);
	return 0;
}

/* No handler is running any more. */
static void stop_following(void)
{
	irq_work_sync(&hurry);
	cancel_delayed_work_sync(&follower);
}

const struct tap_mechanism tap_conditions_first = { .arm = take_first_look, .disarm = do_nothing };
const struct tap_mechanism tap_conditions_last = {
	.arm = start_following,
	.disarm = stop_following,
	.arms_last = true,
};
