// SPDX-License-Identifier: GPL-2.0-or-later
/* The launcher for this machine's own kernel, where staprun needs no help. */
#include "common/file.h"
#include "run/launcher.h"

static bool fetch(struct machine *machine, const char *path, const char *destination)
{
	const struct launcher *launcher = (struct launcher *)machine;

	return file_copy(launcher->diag->arena, path, destination);
}

struct launcher *launcher_local(struct diag *diag, const struct installation *installation,
				struct target_request *request)
{
	static const struct launcher_hooks no_hooks;
	struct launcher *launcher = ARENA_NEW(diag->arena, struct launcher);

	*launcher = (struct launcher){
		.machine = { .name = "this machine", .is_local = true, .fetch = fetch },
		.hooks = &no_hooks,
		.diag = diag,
		.installation = installation,
	};
	request->machine = &launcher->machine;
	return launcher;
}
