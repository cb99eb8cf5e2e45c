// SPDX-License-Identifier: GPL-2.0-or-later
/* One run: staprun on this machine, joined by a stream to the target's if that is elsewhere. */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include "run/launcher.h"
#include "run/signals.h"
#include "tables/tables.h"

static pid_t start_staprun(struct diag *diag, const struct launch *launch, int stream, int link)
{
	struct arena *arena = diag->arena;
	struct subprocess staprun = { .dies_with_parent = true };
	int inherited = stream < 0 ? -1 : dup(stream);

	subprocess_add(arena, &staprun, launch->launcher->installation->staprun, NULL);
	if (stream >= 0)
		subprocess_add(arena, &staprun,
			       arena_printf(arena, "--stream=%d,%d", inherited, inherited), NULL);
	if (link >= 0 && fcntl(link, F_SETFD, 0) == 0)
		subprocess_add(arena, &staprun, arena_printf(arena, "--tables=%d", link), NULL);
	if (launch->launcher->keeps_module)
		subprocess_add(arena, &staprun, "--no-unload", NULL);
	if (launch->output)
		subprocess_add(arena, &staprun, "-o", launch->output, NULL);
	if (launch->prefix)
		subprocess_add(arena, &staprun, "--prefix", launch->prefix, NULL);
	VEC_EACH(option, &launch->staprun_options)
		subprocess_add(arena, &staprun, *option, NULL);
	subprocess_add(arena, &staprun, launch->module, NULL);
	VEC_EACH(setting, &launch->settings)
		subprocess_add(arena, &staprun, *setting, NULL);
	diag_verbose(diag, 2, "running %s", subprocess_describe(arena, &staprun));
	fflush(NULL);
	pid_t child = subprocess_start(arena, &staprun);

	if (child < 0)
		diag_error(diag, NULL, "cannot run %s: %s", staprun.arguments.items[0],
			   strerror(errno));
	if (inherited >= 0)
		close(inherited);
	if (link >= 0)
		close(link);
	return child;
}

static int wait_for_staprun(struct launcher *launcher, pid_t staprun, int signals)
{
	while (!child_has_exited(staprun)) {
		if (launcher->hooks->attend)
			launcher->hooks->attend(launcher, signals);
		else
			poll(&(struct pollfd){ .fd = signals, .events = POLLIN }, 1, -1);
		stop_signals_forward(signals, &staprun, 1);
	}
	return subprocess_wait(staprun);
}

int launch_one(struct diag *diag, const struct launch *launch)
{
	struct launcher *launcher = launch->launcher;
	const struct launcher_hooks *hooks = launcher->hooks;
	int stream = hooks->serve ? hooks->serve(launcher, launch->target) : -1;

	if (hooks->serve && stream < 0)
		return 1;
	int signals = stop_signals_hold();
	struct table_server tables = { .link = -1 };
	pid_t staprun = !launch->wants_tables || tables_serve(diag, launch->target, &tables)
				? start_staprun(diag, launch, stream, tables.link)
				: -1;
	int status = staprun < 0 ? 1 : wait_for_staprun(launcher, staprun, signals);

	if (tables.process > 0 && !launch->stays_behind)
		tables_stop(&tables);
	if (hooks->finish && !hooks->finish(launcher) && status == 0)
		status = 1;
	stop_signals_release(signals);
	return status;
}

void launcher_close(struct launcher *launcher)
{
	if (launcher && launcher->hooks->close)
		launcher->hooks->close(launcher);
}
