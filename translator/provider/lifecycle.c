// SPDX-License-Identifier: GPL-2.0-or-later
/* begin, end, error and never. */
#include "common/text.h"
#include "provider/provider.h"
#include "tap/lifecycle.h"

extern const struct provider lifecycle_provider;

static const struct mechanism lifecycle = {
	.symbol = "tap_lifecycle_mechanism",
	.unit = "probes/lifecycle",
	.runs_alone = true,
};

static enum tap_moment moment_named(const char *name)
{
	if (text_equal(name, "begin"))
		return TAP_BEGIN;
	return text_equal(name, "end") ? TAP_END : TAP_ON_ERROR;
}

static void resolve(struct probe_environment *environment, UNUSED struct diag *diag,
		    const struct probe_point *point, match_vec *matches)
{
	struct arena *arena = environment->arena;
	const struct component *component = &point->components.items[0];
	struct match *match = match_add(environment, matches, &lifecycle_provider, NULL,
					point_text(arena, point));

	/* With no mechanism the handler is checked, and counts as using its globals, but is not
	 * armed. */
	if (text_equal(component->name, "never"))
		return;
	struct datum *data = datum_record(arena, "tap/lifecycle.h", "struct tap_lifecycle_site");

	datum_set_number(arena, data, "moment", moment_named(component->name));
	datum_set_number(arena, data, "order",
			 component->argument ? component->argument->number : 0);
	match->site.mechanism = &lifecycle;
	match->site.data = data;
}

const struct provider lifecycle_provider = {
	.forms = (const char *const[]){ "{begin,end,error}[(N)]", "never", NULL },
	.resolve = resolve,
};
