// SPDX-License-Identifier: GPL-2.0-or-later
/* Timer calls that were renamed. */
#pragma once

#include <linux/hrtimer.h>
#include <linux/timer.h>

/* Else PREEMPT_RT would run the timer in a thread, and not in the task that it interrupts. */
#define TAP_HRTIMER_MODE HRTIMER_MODE_REL_HARD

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

#ifdef TAP_EXPORTED_timer_delete_sync
#define tap_timer_delete_sync timer_delete_sync
#else
#define tap_timer_delete_sync del_timer_sync
#endif
