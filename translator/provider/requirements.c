// SPDX-License-Identifier: GPL-2.0-or-later
/* Reads -D options and the kernel's configuration for the providers. */
#include "provider/requirements.h"

#include "common/text.h"

const char *provider_define(const struct probe_environment *environment, const char *name)
{
	size_t length = strlen(name);
	const char *value = NULL;

	VEC_EACH(define, &environment->defines) {
		if (text_equal(*define, name))
			value = "1";
		else if (text_starts_with(*define, name) && (*define)[length] == '=')
			value = *define + length + 1;
	}
	return value;
}

bool provider_require_config(const struct probe_environment *environment, struct diag *diag,
			     const struct probe_point *point, const char *option)
{
	if (environment->is_listing || target_config(environment->target, option))
		return true;
	diag_error(diag, point->location, "%s needs %s, and kernel %s was built without it",
		   point_text(environment->arena, point), option, environment->target->release);
	diag_note(diag, NULL, "rebuild the kernel with %s=y", option);
	return false;
}
