// SPDX-License-Identifier: GPL-2.0-or-later
/* Periodic probes, on high-resolution timers or on the kernel's tick. */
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
	union {
		struct hrtimer precise;
		struct timer_list coarse;
	};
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
	return setting->counts_jiffies ? period : max_t(u64, period, TAP_SHORTEST_PERIOD);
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

static void on_coarse_timer(struct timer_list *coarse)
{
	struct periodic *timer = container_of(coarse, struct periodic, coarse);

	run_timer(timer);
	mod_timer(coarse, jiffies + next_period(timer));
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
		if (timer->setting->counts_jiffies) {
			timer_setup(&timer->coarse, on_coarse_timer, 0);
			mod_timer(&timer->coarse, jiffies + next_period(timer));
		} else {
			tap_hrtimer_setup(&timer->precise, on_precise_timer);
			hrtimer_start(&timer->precise, ns_to_ktime(next_period(timer)),
				      TAP_HRTIMER_MODE);
		}
	}
	return 0;
}

static void disarm_timers(void)
{
	for (struct periodic *timer = timers; timer < timers + timer_count; timer++) {
		if (timer->setting->counts_jiffies)
			tap_timer_delete_sync(&timer->coarse);
		else
			hrtimer_cancel(&timer->precise);
	}
	kvfree(timers);
}

const struct tap_mechanism tap_timer_mechanism = {
	.arm = arm_timers,
	.disarm = disarm_timers,
	.arms_last = true,
};
