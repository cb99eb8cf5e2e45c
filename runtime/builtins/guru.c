// SPDX-License-Identifier: GPL-2.0-or-later
/* Functions that can disturb the machine, and so need guru mode. */
#include <linux/delay.h>
#include <linux/kernel.h>
#include <linux/ktime.h>

#include "compat/renamed.h"
#include "tap/context.h"

/*
 * udelay() trusts a calibration that can be thousands of times too low on an emulated CPU, so the
 * clock has the last word. One that counts ticks stands still here, and is not waited for.
 */
static void tap_spin(unsigned us)
{
	enum {
		MOST_STALLS = 8
	};
	u64 now = ktime_get_mono_fast_ns(), end = now + us * NSEC_PER_USEC;

	udelay(us);
	for (unsigned stalls = 0; stalls < MOST_STALLS; udelay(1)) {
		u64 before = now;

		now = ktime_get_mono_fast_ns();
		if (now >= end)
			return;
		stalls = now > before ? 0 : stalls + 1;
	}
}

void tap_fn_mdelay(struct tap_context *c, int64_t ms)
{
	for (; ms > 0; ms--)
		tap_spin(USEC_PER_MSEC);
}

/* The kernel's udelay() overflows past a few milliseconds. */
void tap_fn_udelay(struct tap_context *c, int64_t us)
{
	for (; us > USEC_PER_MSEC; us -= USEC_PER_MSEC)
		tap_spin(USEC_PER_MSEC);
	if (us > 0)
		tap_spin(us);
}

void tap_fn_printk(struct tap_context *c, int64_t level, const char *message)
{
	char format[] = KERN_INFO "%s\n";

	if (level >= LOGLEVEL_EMERG && level <= LOGLEVEL_DEBUG)
		format[1] = '0' + level;
	_printk(format, message);
}

void tap_fn_dump_stack(struct tap_context *c)
{
	dump_stack();
}

void tap_fn_panic(struct tap_context *c, const char *message)
{
	panic("%s", message);
}

/* Unlike trace_printk(), this allocates no buffers and prints no banner when the module loads. */
void tap_fn_ftrace(struct tap_context *c, const char *message)
{
#ifdef CONFIG_TRACING
	tap_trace_puts(message);
#else
	tap_fail(c, "ftrace() needs a kernel with CONFIG_TRACING; use printk() or log()");
#endif
}
