// SPDX-License-Identifier: GPL-2.0-or-later
/* The machine as a whole: the calendar, the load, random numbers and memory nodes. */
#include <linux/mm.h>
#include <linux/prandom.h>
#include <linux/random.h>
#include <linux/sched/loadavg.h>
#include <linux/time.h>

#include "core/mechanism.h"

const char *tap_fn_ctime(struct tap_context *c, char *out, int64_t seconds)
{
	static const char days[] = "SunMonTueWedThuFriSat";
	static const char months[] = "JanFebMarAprMayJunJulAugSepOctNovDec";
	struct tm time;

	if (seconds < S32_MIN || seconds > S32_MAX) {
		tap_fail(c, "the time %lld is too far in the %s", seconds,
			 seconds < 0 ? "past" : "future");
		return "";
	}
	time64_to_tm(seconds, 0, &time);
	snprintf(out, tap_string_size, "%.3s %.3s %2d %02d:%02d:%02d %ld", days + 3 * time.tm_wday,
		 months + 3 * time.tm_mon, time.tm_mday, time.tm_hour, time.tm_min, time.tm_sec,
		 time.tm_year + 1900);
	return out;
}

/* In hundredths, rounded as /proc/loadavg rounds. */
int64_t tap_fn___load_average(struct tap_context *c, int64_t index)
{
	if (index >= 0 && index < 3)
		return (READ_ONCE(avenrun[index]) + FIXED_1 / 200) * 100ULL >> FSHIFT;
	tap_fail(c, "the load averages are numbered 0 to 2, not %lld", index);
	return 0;
}

/*
 * The kernel's generator takes locks, so it only seeds ours. CPUs may race on the state: no harm.
 */
static struct rnd_state tap_random_state;

static int tap_seed_random(void)
{
	prandom_seed_state(&tap_random_state, get_random_u64());
	return 0;
}

static void tap_forget_random(void)
{
}

TAP_SERVICE(tap_random_service, tap_seed_random, tap_forget_random);

int64_t tap_fn_randint(struct tap_context *c, int64_t n)
{
	if (n >= 0 && n <= 1 << 20)
		return (uint64_t)prandom_u32_state(&tap_random_state) * n >> 32;
	tap_fail(c, "randint() needs a range from 0 to 2**20, not %lld", n);
	return 0;
}

int64_t tap_fn_addr_to_node(struct tap_context *c, int64_t address)
{
	void *pointer = (void *)(unsigned long)address;

	return virt_addr_valid(pointer) ? page_to_nid(virt_to_page(pointer)) : -1;
}

int64_t tap_fn_num_online_cpus(struct tap_context *c)
{
	return num_online_cpus();
}
