// SPDX-License-Identifier: GPL-2.0-or-later
/* begin, end, error and never. */
#include "common/text.h"
#include "provider/provider.h"

extern const struct provider lifecycle_provider;

static enum tap_moment moment_named(const char *name)
{
	if (text_equal(name, "begin"))
		return TAP_BEGIN;
	return text_equal(name, "end") ? TAP_END : TAP_ON_ERROR;
}

static void resolve(struct probe_environment *environment, UNUSED struct diag *diag,
		    const struct probe_point *point, match_vec *matches)
{
	const struct component *component = &point->components.items[0];
	enum site_kind kind = text_equal(component->name, "never") ? SITE_NONE : SITE_LIFECYCLE;
	struct match *match = match_add(environment, matches, &lifecycle_provider, kind,
					point_text(environment->arena, point));

	match->site.lifecycle = (struct lifecycle_site){
		.moment = moment_named(component->name),
		.order = component->argument ? component->argument->number : 0,
	};
}

const struct provider lifecycle_provider = {
	.forms = (const char *const[]){ "{begin,end,error}[(N)]", "never", NULL },
	.resolve = resolve,
};
