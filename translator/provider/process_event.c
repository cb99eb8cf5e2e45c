// SPDX-License-Identifier: GPL-2.0-or-later
/* process(...).begin, .end, .thread.begin and .thread.end. */
#include "provider/task_filter.h"
#include "tap/user.h"

extern const struct provider process_event_provider;

static const struct mechanism mechanism = { "tap_process_mechanism", "probes/process", false };

static enum tap_process_event event_of(const struct probe_point *point)
{
	if (point_find(point, "thread"))
		return point_find(point, "begin") ? TAP_THREAD_BEGIN : TAP_THREAD_END;
	return point_find(point, "begin") ? TAP_PROCESS_BEGIN : TAP_PROCESS_END;
}

static void resolve(struct probe_environment *environment, struct diag *diag,
		    const struct probe_point *point, match_vec *matches)
{
	struct arena *arena = environment->arena;
	task_filter_vec filters = task_filters_for(environment, diag, point);

	VEC_EACH(filter, &filters) {
		struct datum *site = datum_record(arena, "tap/user.h", "struct tap_process_site");

		datum_set(arena, site, "filter", filter->record);
		datum_set_number(arena, site, "event", event_of(point));
		match_add(environment, matches, &process_event_provider, &mechanism,
			  point_text(arena, filter->point))
			->site.data = site;
	}
}

const struct provider process_event_provider = {
	.forms = (const char *const[]){ "{process,process(S),process(N)}[.thread].{begin,end}",
					NULL },
	.resolve = resolve,
};
