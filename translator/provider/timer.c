// SPDX-License-Identifier: GPL-2.0-or-later
/* timer.s, timer.ms, timer.us, timer.ns, timer.hz and timer.jiffies. */
#include <inttypes.h>

#include "common/text.h"
#include "provider/provider.h"

#define SECOND INT64_C(1000000000)

enum {
	MOST_JIFFIES = 1000000
};

extern const struct provider timer_provider;

/* In nanoseconds. A unit's long name is its short one with "ec" added. */
static int64_t unit_length(const char *name)
{
	if (text_starts_with(name, "s"))
		return SECOND;
	if (text_starts_with(name, "ms"))
		return SECOND / 1000;
	return text_starts_with(name, "us") ? 1000 : 1;
}

static bool check_count(struct diag *diag, const struct component *unit, int64_t most)
{
	int64_t count = unit->argument->number;

	return (count >= 1 && count <= most) ||
	       diag_error(diag, unit->location, "timer.%s takes a number from 1 to %" PRId64,
			  unit->name, most);
}

static bool read_setting(struct diag *diag, const struct probe_point *point,
			 struct timer_site *setting)
{
	const struct component *unit = &point->components.items[1];
	const struct component *randomize = point_find(point, "randomize");
	int64_t count = unit->argument->number, length = unit_length(unit->name);

	if (text_equal(unit->name, "hz")) {
		setting->period = count > 0 ? SECOND / count : 0;
		return check_count(diag, unit, SECOND);
	}
	setting->counts_jiffies = text_equal(unit->name, "jiffies");
	/* Leaves room for the spread, and for the clock's own value. */
	if (!check_count(diag, unit,
			 setting->counts_jiffies ? MOST_JIFFIES : INT64_MAX / 4 / length))
		return false;
	int64_t spread = randomize ? randomize->argument->number : 0;

	if (spread < 0 || spread > count)
		return diag_error(diag, randomize->location,
				  "randomize() must be from 0 to %" PRId64
				  ", to keep within the period",
				  count);
	setting->period = count * length;
	setting->spread = spread * length;
	return true;
}

static void resolve(struct probe_environment *environment, struct diag *diag,
		    const struct probe_point *point, match_vec *matches)
{
	struct arena *arena = environment->arena;
	struct timer_site setting = { 0 };

	if (!read_setting(diag, point, &setting))
		return;
	if (!setting.counts_jiffies && setting.period < TAP_SHORTEST_PERIOD) {
		diag_error(
			diag, point->location,
			"a timer's period must be at least %d us; for a higher rate, sample with perf.sw.cpu_clock",
			TAP_SHORTEST_PERIOD / 1000);
		return;
	}
	match_add(environment, matches, &timer_provider, SITE_TIMER, point_text(arena, point))
		->site.timer = setting;
}

const struct provider timer_provider = {
	.forms =
		(const char *const[]){
			"timer.{s(N),sec(N),ms(N),msec(N),us(N),usec(N),ns(N),nsec(N),jiffies(N)}[.randomize(N)]",
			"timer.hz(N)", NULL },
	.resolve = resolve,
};
