// SPDX-License-Identifier: GPL-2.0-or-later
/* process(...).begin, .end, .thread.begin and .thread.end. */
#include "provider/user/task_filter.h"

extern const struct provider process_event_provider;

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
	filtered_point_vec filters = task_filters_for(environment, diag, point);

	VEC_EACH(each, &filters)
		match_add(environment, matches, &process_event_provider, SITE_PROCESS,
			  point_text(arena, each->point))
			->site.process = (struct process_site){ each->filter, event_of(point) };
}

const struct provider process_event_provider = {
	.forms = (const char *const[]){ "{process,process(S),process(N)}[.thread].{begin,end}",
					NULL },
	.resolve = resolve,
};
