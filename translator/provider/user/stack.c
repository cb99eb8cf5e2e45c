// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * No probe points. It lists the images whose tables travel with the module, for a staprun that has
 * no tap to ask: what the script probes, what -d names, its target, and with --ldd their libraries.
 */
#include "provider/user/image.h"

static void finish(struct probe_environment *environment, struct diag *diag,
		   struct program *program)
{
	if (!(program->needs & NEEDS_USER_TABLES))
		return;
	program->needs |= NEEDS_USER_MAPS;
	user_images_list_related(environment, diag, environment->with_libraries);
}

const struct provider user_stack_provider = {
	.forms = (const char *const[]){ NULL },
	.finish = finish,
};
