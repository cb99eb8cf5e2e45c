// SPDX-License-Identifier: GPL-2.0-or-later
/* What the three kinds of launcher have in common. */
#pragma once

#include "run/run.h"

/* A hook that a launcher does not need is NULL. */
struct launcher_hooks {
	/*
	 * Starts `staprun --serve` on the target. A socket that leads to it, or -1 after an error.
	 */
	int (*serve)(struct launcher *launcher, const struct target *target);

	/* Looks after the target until `wake` is readable. If it fails, it ends the stream. */
	void (*attend)(struct launcher *launcher, int wake);

	/* Called when our staprun has exited. False after an error. */
	bool (*finish)(struct launcher *launcher);

	void (*close)(struct launcher *launcher);
};

/* The first member of each kind's own structure. */
struct launcher {
	struct machine machine; /* first, so that its fetch() can find the launcher */
	const struct launcher_hooks *hooks;
	struct diag *diag;
	const struct installation *installation;
	const struct cache *cache;
	bool keeps_module; /* the machine stops with the run, and unloading would only delay that */
};

/* Runs one module to its end, passing signals on. The exit status for tap. */
int launch_one(struct diag *diag, const struct launch *launch);
