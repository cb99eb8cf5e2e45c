// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Periodic probes. Those that count jiffies are on high-resolution timers too, since the kernel's
 * other kind is late by a tick, or by up to an eighth of its period.
 */
#include <linux/math64.h>
#include <linux/mm.h>
#include <linux/prandom.h>
#include <linux/slab.h>

#include "compat/timer.h"
#include "core/mechanism.h"
#include "tap/timer.h"

struct periodic {
	const struct tap_site *site;
	const struct tap_timer_site *setting;
	struct rnd_state random;
	struct hrtimer precise;
};

static struct periodic *timers;
static unsigned timer_count;

static u64 next_period(struct periodic *timer)
{
	const struct tap_timer_site *setting = timer->setting;
	u64 period = setting->period;

	if (setting->spread) {
		u64 random = (u64)prandom_u32_state(&timer->random) << 32 |
			     prandom_u32_state(&timer->random);
		u64 shift;

		div64_u64_rem(random, 2 * setting->spread + 1, &shift);
		period += shift - setting->spread;
	}
	return setting->counts_jiffies ? (period ?: 1) * TICK_NSEC
				       : max_t(u64, period, TAP_SHORTEST_PERIOD);
}

static void run_timer(const struct periodic *timer)
{
	struct tap_context *c = tap_enter(timer->site);

	if (c) {
		timer->site->handler(c);
		tap_leave(c);
	}
}

static enum hrtimer_restart on_precise_timer(struct hrtimer *precise)
{
	struct periodic *timer = container_of(precise, struct periodic, precise);

	run_timer(timer);
	/* Periods that the handler outlasted are dropped, so it cannot keep the CPU for good. */
	hrtimer_forward_now(precise, ns_to_ktime(next_period(timer)));
	return HRTIMER_RESTART;
}

/* Half-way between two ticks, so that a little delay does not change the count of them. */
static ktime_t first_expiry(struct periodic *timer)
{
	ktime_t now =
		timer->setting->counts_jiffies ? ktime_get_coarse() + TICK_NSEC / 2 : ktime_get();

	return now + next_period(timer);
}

static int arm_timers(const struct tap_site *sites, unsigned count)
{
	timers = tap_allocate_table(count, sizeof(*timers), "timers");
	if (!timers)
		return -ENOMEM;
	timer_count = count;
	for (unsigned i = 0; i < count; i++) {
		struct periodic *timer = &timers[i];

		timer->site = &sites[i];
		timer->setting = sites[i].data;
		prandom_seed_state(&timer->random, ktime_get_ns() + i);
		tap_hrtimer_setup(&timer->precise, on_precise_timer);
		hrtimer_start(&timer->precise, first_expiry(timer), TAP_HRTIMER_MODE);
	}
	return 0;
}

static void disarm_timers(void)
{
	for (struct periodic *timer = timers; timer < timers + timer_count; timer++)
		hrtimer_cancel(&timer->precise);
	kvfree(timers);
}

const struct tap_mechanism tap_timer_mechanism = {
	.arm = arm_timers,
	.disarm = disarm_timers,
	.arms_last = true,
};
