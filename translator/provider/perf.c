// SPDX-License-Identifier: GPL-2.0-or-later
/* perf.type(N).config(N), timer.profile, and the counters that @perf reads. */
#include <inttypes.h>
#include <linux/perf_event.h>
#include <stdlib.h>

#include "common/text.h"
#include "provider/requirements.h"

enum {
	DEFAULT_PERIOD = 1000000,
	HIGHEST_FREQUENCY = 100000,
	SECOND = 1000000000,
};

extern const struct provider perf_provider;

/* Defined by a probe and read by @perf, in either order. */
struct counter {
	unsigned index;
	const struct perf_site *event;
	const struct location *read_at;
};

static struct map *counters_of(struct probe_environment *environment)
{
	return provider_state(environment, "perf counters", sizeof(struct map));
}

static struct counter *counter_named(struct probe_environment *environment, const char *name)
{
	struct map *counters = counters_of(environment);
	struct counter *counter = map_get(counters, name);

	if (!counter) {
		counter = ARENA_NEW(environment->arena, struct counter);
		counter->index = counters->entries.count;
		map_put(environment->arena, counters, name, counter);
	}
	return counter;
}

static bool check_rate(struct diag *diag, const struct component *rate, int64_t most)
{
	return !rate || (rate->argument->number >= 1 && rate->argument->number <= most) ||
	       diag_error(diag, rate->location, ".%s takes a number from 1 to %" PRId64, rate->name,
			  most);
}

static void describe_profile(struct probe_environment *environment, const struct component *hz,
			     struct perf_site *event)
{
	const char *tick = target_config(environment->target, "CONFIG_HZ");
	int64_t rate = hz ? hz->argument->number : tick ? atoi(tick) : 0;

	event->is_profile = true;
	event->type = PERF_TYPE_SOFTWARE;
	event->config = PERF_COUNT_SW_CPU_CLOCK;
	event->period = SECOND / (rate > 0 ? rate : 100);
}

/* A counter belongs to one task, so a named program can only mean the target. */
static bool describe_process(struct probe_environment *environment, struct diag *diag,
			     const struct probe_point *point, struct perf_site *event)
{
	const struct component *process = point_find(point, "process");

	if (process->argument && !point_find(point, "counter")) {
		struct image *program =
			debuginfo_program(environment->debuginfo, diag, process->argument->text);

		if (program)
			event->program = program->name;
		return program;
	}
	event->follows_target = true;
	return true;
}

static bool describe_event(struct probe_environment *environment, struct diag *diag,
			   const struct probe_point *point, struct perf_site *event)
{
	const struct component *hz = point_find(point, "hz"), *sample = point_find(point, "sample");

	if (!check_rate(diag, hz, HIGHEST_FREQUENCY) || !check_rate(diag, sample, INT64_MAX))
		return false;
	if (point_find(point, "profile")) {
		describe_profile(environment, hz, event);
		return true;
	}
	event->type = point_find(point, "type")->argument->number;
	event->config = point_find(point, "config")->argument->number;
	event->period_is_frequency = hz != NULL;
	if (!point_find(point, "counter"))
		event->period =
			hz || sample ? (hz ? hz : sample)->argument->number : DEFAULT_PERIOD;
	return !point_find(point, "process") || describe_process(environment, diag, point, event);
}

static void resolve(struct probe_environment *environment, struct diag *diag,
		    const struct probe_point *point, match_vec *matches)
{
	struct perf_site *event = ARENA_NEW(environment->arena, struct perf_site);
	const struct component *name = point_find(point, "counter");
	const char *text = point_text(environment->arena, point);

	if (!provider_require_config(environment, diag, point, "CONFIG_PERF_EVENTS") ||
	    !describe_event(environment, diag, point, event))
		return;
	event->point = text;
	if (!name) {
		match_add(environment, matches, &perf_provider, SITE_PERF, text)->site.perf =
			*event;
		return;
	}
	struct counter *counter = counter_named(environment, name->argument->text);

	if (counter->event) {
		diag_error(diag, name->location, "there is already a counter named '%s'",
			   name->argument->text);
		return;
	}
	counter->event = event;
	match_add(environment, matches, &perf_provider, SITE_NONE, text);
}

static struct node *at_operator(const struct lookup *lookup, const struct node *at)
{
	if (at->op != OP_AT_PERF)
		return NULL;
	struct counter *counter = counter_named(lookup->environment, at->kids[0]->text);
	struct node *index = node_number(lookup->maker, counter->index);

	counter->read_at = at->location;
	return node_intrinsic(lookup->maker, INTRINSIC_PERF_READ, NODE_KIDS(index));
}

static void finish(struct probe_environment *environment, struct diag *diag,
		   struct program *program)
{
	if (!(program->needs & NEEDS_COUNTERS))
		return;
	MAP_EACH(entry, counters_of(environment)) {
		const struct counter *counter = entry->value;

		if (counter->event)
			VEC_PUSH(environment->arena, &program->counters, counter->event);
		else
			diag_error(
				diag, counter->read_at,
				"no counter is named '%s'; define one, as in probe perf.hw.instructions.counter(\"%s\") {}",
				entry->key, entry->key);
	}
}

const struct provider perf_provider = {
	.forms =
		(const char *const[]){
			"perf.type(N).config(N)[.sample(N),.hz(N)][.process,.process(S)]",
			"perf.type(N).config(N)[.process,.process(S)].counter(S)",
			"timer.profile[.tick,.freq.hz(N)]", NULL },
	.resolve = resolve,
	.at_operator = at_operator,
	.finish = finish,
};
