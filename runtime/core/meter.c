// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Time spent in handlers: the overload check and -t. Reading the clock costs more than a small
 * handler does, so frequent hits are only sampled. A sample that looks like overload starts a watch
 * in which every hit is timed, and only a whole interval of that can end the run.
 */
#include <linux/delay.h>
#include <linux/math64.h>
#include <linux/timekeeping.h>

#include "core/internal.h"

enum {
	TAP_DEFAULT_OVERLOAD_THRESHOLD = 750 * NSEC_PER_MSEC,
	TAP_DEFAULT_OVERLOAD_INTERVAL = NSEC_PER_SEC,
	TAP_SAMPLE_STRIDE = 251, /* a prime, so that it follows no pattern of hits */
	TAP_RARE_HIT_GAP = 200 * NSEC_PER_USEC, /* hits this far apart are all timed */
	TAP_SHORTEST_WATCH = 32, /* hits */
	TAP_SHARE_SHIFT = 10,
};

static uint64_t tap_overload_interval;
static uint32_t tap_overload_share; /* in 1024ths */
static bool tap_checks_overload;

static void tap_meter_set_up(void)
{
	const struct tap_limits *limits = &tap_script.limits;
	uint64_t threshold = limits->overload_threshold ?: TAP_DEFAULT_OVERLOAD_THRESHOLD;

	tap_overload_interval = limits->overload_interval ?: TAP_DEFAULT_OVERLOAD_INTERVAL;
	tap_checks_overload = !limits->no_overload && !limits->suppress_time_limits &&
			      threshold < tap_overload_interval;
	tap_overload_share = div64_u64(threshold << TAP_SHARE_SHIFT, tap_overload_interval);
	TAP_EACH_CPU(cpu)
		cpu->meter.countdown = cpu->meter.stride = 1;
}

void tap_meter_start(struct tap_cpu *cpu)
{
	cpu->meter.is_running = true;
	cpu->meter.started = ktime_get_mono_fast_ns();
}

static bool tap_is_too_busy(uint64_t busy, uint64_t elapsed)
{
	return busy << TAP_SHARE_SHIFT > elapsed * tap_overload_share;
}

/* Returns the number of hits until the next to be timed. */
static unsigned tap_judge_sample(struct tap_meter *meter, uint64_t now, uint64_t spent)
{
	uint64_t elapsed = now - meter->window_start;

	meter->window_start = now;
	if (tap_is_too_busy(spent * meter->stride, elapsed)) {
		meter->watched_hits = 1;
		meter->busy = 0;
		return 1;
	}
	return elapsed > (uint64_t)TAP_RARE_HIT_GAP * meter->stride ? 1 : TAP_SAMPLE_STRIDE;
}

static void tap_watch(struct tap_cpu *cpu, uint64_t now, uint64_t spent)
{
	struct tap_meter *meter = &cpu->meter;
	uint64_t elapsed = now - meter->window_start;
	bool is_over = elapsed >= tap_overload_interval;

	meter->busy += spent;
	if (++meter->watched_hits < TAP_SHORTEST_WATCH && !is_over)
		return;
	if (!tap_is_too_busy(meter->busy, elapsed)) {
		meter->watched_hits = 0;
		meter->window_start = now;
	} else if (is_over) {
		tap_report(
			TAP_ERROR,
			"probe overhead exceeded threshold: handlers overloaded CPU %u for %llu of %llu ms, lately in probe %s; "
			"probe less, or raise -DSTP_OVERLOAD_THRESHOLD (in nanoseconds), or use -DSTP_NO_OVERLOAD",
			cpu->context.cpu, div_u64(meter->busy, NSEC_PER_MSEC),
			div_u64(elapsed, NSEC_PER_MSEC), cpu->context.site->point);
	}
}

static void tap_add_timing(struct tap_timing *sum, const struct tap_timing *part)
{
	if (!part->hits)
		return;
	sum->least = sum->hits ? min(sum->least, part->least) : part->least;
	sum->most = max(sum->most, part->most);
	sum->total += part->total;
	sum->hits += part->hits;
}

static void tap_meter_stop(struct tap_cpu *cpu)
{
	struct tap_meter *meter = &cpu->meter;
	uint64_t now = ktime_get_mono_fast_ns();
	uint64_t spent = now > meter->started ? now - meter->started : 0;
	unsigned stride = 1;

	meter->is_running = false;
	if (!tap_checks_overload)
		stride = UINT_MAX;
	else if (meter->watched_hits && !cpu->writer.may_sleep)
		tap_watch(cpu, now, spent);
	else if (!cpu->writer.may_sleep)
		stride = tap_judge_sample(meter, now, spent);
	if (cpu->timings) {
		tap_add_timing(&cpu->timings[cpu->context.site - tap_script.sites],
			       &(struct tap_timing){ 1, spent, spent, spent });
		stride = 1;
	}
	meter->countdown = meter->stride = stride;
}

/* Waiting for another CPU is not this one's work, and has a limit of its own. */
void tap_pause(void)
{
	struct tap_meter *meter = &raw_cpu_read(tap_this_cpu)->meter;
	uint64_t before = meter->is_running ? ktime_get_mono_fast_ns() : 0;

	cpu_relax(); /* lets an emulator run the CPU that holds the lock */
	udelay(1);
	if (meter->is_running)
		meter->started += ktime_get_mono_fast_ns() - before;
}

bool tap_is_nested(void)
{
	return current->pagefault_disabled >= 2 * TAP_HANDLER_MARK;
}

static void tap_report_timings(void)
{
	if (!tap_script.limits.timing)
		return;
	tap_report(TAP_PROGRESS, "----- probe hit report:");
	for (unsigned i = 0; i < tap_script.site_count; i++) {
		const struct tap_site *site = &tap_script.sites[i];
		struct tap_timing sum = {};

		TAP_EACH_CPU(cpu)
			tap_add_timing(&sum, &cpu->timings[i]);
		if (sum.hits)
			tap_report(
				TAP_PROGRESS,
				"%s, hits: %llu, nsecs: %llumin/%lluavg/%llumax, from: %s, index: %u",
				site->point, sum.hits, sum.least, div64_u64(sum.total, sum.hits),
				sum.most, site->name, i);
	}
}
