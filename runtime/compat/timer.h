// SPDX-License-Identifier: GPL-2.0-or-later
/* Setting up a timer, which was renamed. */
#pragma once

#include <linux/hrtimer.h>

/* Else PREEMPT_RT would run the timer in a thread, and not in the task that it interrupts. */
#define TAP_HRTIMER_MODE HRTIMER_MODE_ABS_HARD

static inline void tap_hrtimer_setup(struct hrtimer *timer,
				     enum hrtimer_restart (*function)(struct hrtimer *))
{
#ifdef TAP_EXPORTED_hrtimer_setup
	hrtimer_setup(timer, function, CLOCK_MONOTONIC, TAP_HRTIMER_MODE);
#else
	hrtimer_init(timer, CLOCK_MONOTONIC, TAP_HRTIMER_MODE);
	timer->function = function;
#endif
}
