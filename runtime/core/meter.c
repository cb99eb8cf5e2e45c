// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Time spent in handlers: the overload check and -t. Only time that was really measured goes into a
 * CPU's ledger, and the run ends once that holds more than the threshold.
 *
 * Reading the clock costs more than a small handler does, so frequent hits are only sampled. A
 * sample that looks like overload starts a watch, in which every hit is timed. Whatever the samples
 * say, a handler that goes on for long starts the meter itself, and comes back to it every so many
 * actions or steps of work. That is also where it is stopped.
 */
#include <linux/delay.h>
#include <linux/math64.h>
#include <linux/sched/signal.h>
#include <linux/timekeeping.h>

#include "core/internal.h"

enum {
	TAP_DEFAULT_OVERLOAD_THRESHOLD = 750 * NSEC_PER_MSEC,
	TAP_DEFAULT_OVERLOAD_INTERVAL = NSEC_PER_SEC,
	TAP_SAMPLE_STRIDE = 251, /* a prime, so that it follows no pattern of hits */
	TAP_RARE_HIT_GAP = 200 * NSEC_PER_USEC, /* hits this far apart are all timed */
	TAP_SHORTEST_WATCH = 32, /* hits */
	TAP_SHARE_SHIFT = 10,
	TAP_STEPS_AT_A_TIME = 4096,
	TAP_ACTIONS_AT_A_TIME = 128,
	TAP_LONG_STRING = 4096, /* past this size, even one statement can take long */
};

static uint64_t tap_overload_threshold, tap_overload_interval;
static uint32_t tap_overload_share; /* in 1024ths */
static bool tap_checks_overload;

static long tap_actions_at_a_time(void)
{
	return tap_string_size > TAP_LONG_STRING ? 1 : TAP_ACTIONS_AT_A_TIME;
}

static void tap_restock_actions(struct tap_cpu *cpu)
{
	cpu->meter.actions_in_store = tap_script.limits.max_action - cpu->actions;
}

static void tap_meter_set_up(void)
{
	const struct tap_limits *limits = &tap_script.limits;

	tap_overload_threshold = limits->overload_threshold ?: TAP_DEFAULT_OVERLOAD_THRESHOLD;
	tap_overload_interval = limits->overload_interval ?: TAP_DEFAULT_OVERLOAD_INTERVAL;
	tap_checks_overload = !limits->no_overload && !limits->suppress_time_limits &&
			      tap_overload_threshold < tap_overload_interval;
	tap_overload_share =
		div64_u64(tap_overload_threshold << TAP_SHARE_SHIFT, tap_overload_interval);
	TAP_EACH_CPU(cpu) {
		cpu->actions = limits->max_action;
		if (tap_checks_overload)
			cpu->actions = min(cpu->actions, tap_actions_at_a_time());
		cpu->countdown = cpu->meter.stride = 1;
		tap_restock_actions(cpu);
	}
}

void tap_meter_start(struct tap_cpu *cpu)
{
	cpu->duties |= TAP_DUTY_METER;
	cpu->meter.spent = 0;
	cpu->meter.last_reading = ktime_get_mono_fast_ns();
}

/* Enters a stretch of busy time. False as soon as one interval holds more than the threshold. */
static bool tap_book(struct tap_ledger *ledger, uint64_t from, uint64_t to)
{
	uint64_t slot_length = DIV_ROUND_UP(tap_overload_interval, TAP_LEDGER_SLOTS);

	if (from >= ledger->slot_end + tap_overload_interval) {
		memset(ledger, 0, sizeof(*ledger));
		ledger->slot_end = from + slot_length;
	}
	for (;;) {
		uint64_t end = min(to, ledger->slot_end);

		if (end > from) {
			ledger->slots[ledger->slot] += end - from;
			ledger->total += end - from;
			from = end;
		}
		if (ledger->total > tap_overload_threshold)
			return false;
		if (to <= ledger->slot_end)
			return true;
		ledger->slot = (ledger->slot + 1) % TAP_LEDGER_SLOTS;
		ledger->total -= ledger->slots[ledger->slot];
		ledger->slots[ledger->slot] = 0;
		ledger->slot_end += slot_length;
	}
}

/* False if the CPU is overloaded. */
static bool tap_meter_read(struct tap_cpu *cpu)
{
	struct tap_meter *meter = &cpu->meter;
	uint64_t from = meter->last_reading;

	meter->last_reading = max_t(uint64_t, from, ktime_get_mono_fast_ns());
	meter->spent += meter->last_reading - from;
	if (!tap_checks_overload || cpu->writer.may_sleep ||
	    tap_book(&meter->ledger, from, meter->last_reading))
		return true;
	if (!tap_session.is_aborting)
		tap_report(
			TAP_ERROR,
			"probe overhead exceeded threshold: handlers overloaded CPU %u for %llu of %llu ms, lately in probe %s; "
			"probe less, or raise -DSTP_OVERLOAD_THRESHOLD (in nanoseconds), or use -DSTP_NO_OVERLOAD",
			cpu->context.cpu, div64_u64(meter->ledger.total, NSEC_PER_MSEC),
			div64_u64(tap_overload_interval, NSEC_PER_MSEC), cpu->context.site->point);
	return false;
}

/* Embedded C may have left a lock held. Once staprun is killed, nobody waits for the result. */
static bool tap_take_turns(void)
{
	if (!tap_script.has_embedded_c)
		cond_resched();
	return !fatal_signal_pending(current);
}

bool tap_check_time(struct tap_context *c)
{
	struct tap_cpu *cpu = tap_cpu_of(c);
	bool may_go_on = true;

	if (c->error_is_fatal)
		return false;
	if (cpu->writer.may_sleep)
		may_go_on = tap_take_turns();
	else if (cpu->duties & TAP_DUTY_METER)
		may_go_on = tap_meter_read(cpu);
	else if (tap_checks_overload)
		tap_meter_start(cpu);
	c->work_left = may_go_on ? TAP_STEPS_AT_A_TIME : 0;
	if (!may_go_on) {
		c->actions_left = 0;
		tap_abandon_handler(c);
	}
	return may_go_on;
}

bool tap_renew_actions(struct tap_context *c)
{
	struct tap_meter *meter = &tap_cpu_of(c)->meter;
	long handed = min(meter->actions_in_store, tap_actions_at_a_time() - c->actions_left);

	meter->actions_in_store -= handed;
	c->actions_left += handed;
	return tap_check_time(c) && c->actions_left >= 0;
}

static bool tap_is_too_busy(uint64_t busy, uint64_t elapsed)
{
	return busy << TAP_SHARE_SHIFT > elapsed * tap_overload_share;
}

/* Returns the number of hits until the next to be timed. */
static unsigned tap_judge_sample(struct tap_meter *meter)
{
	uint64_t elapsed = meter->last_reading - meter->window_start;

	meter->window_start = meter->last_reading;
	if (tap_is_too_busy(meter->spent * meter->stride, elapsed)) {
		meter->watched_hits = 1;
		meter->busy = 0;
		return 1;
	}
	if (tap_string_size > TAP_LONG_STRING ||
	    elapsed > (uint64_t)TAP_RARE_HIT_GAP * meter->stride)
		return 1;
	return TAP_SAMPLE_STRIDE;
}

static void tap_watch(struct tap_meter *meter)
{
	meter->busy += meter->spent;
	if (++meter->watched_hits >= TAP_SHORTEST_WATCH &&
	    !tap_is_too_busy(meter->busy, meter->last_reading - meter->window_start)) {
		meter->watched_hits = 0;
		meter->window_start = meter->last_reading;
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
	unsigned stride = 1;

	tap_meter_read(cpu);
	tap_restock_actions(cpu);
	/* A handler that started the meter itself is no fair sample. */
	if (cpu->countdown)
		return;
	if (!tap_checks_overload)
		stride = UINT_MAX;
	else if (meter->watched_hits && !cpu->writer.may_sleep)
		tap_watch(meter);
	else if (!cpu->writer.may_sleep)
		stride = tap_judge_sample(meter);
	if (cpu->timings) {
		tap_add_timing(&cpu->timings[cpu->context.site - tap_script.sites],
			       &(struct tap_timing){ 1, meter->spent, meter->spent, meter->spent });
		stride = 1;
	}
	cpu->countdown = meter->stride = stride;
}

/* Waiting for another CPU is not this one's work, and has a limit of its own. */
void tap_pause(void)
{
	struct tap_cpu *cpu = tap_this_cpu();
	bool is_timed = cpu->duties & TAP_DUTY_METER;
	uint64_t before = is_timed ? ktime_get_mono_fast_ns() : 0;

	cpu_relax(); /* lets an emulator run the CPU that holds the lock */
	udelay(1);
	if (is_timed)
		cpu->meter.last_reading += ktime_get_mono_fast_ns() - before;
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
