// SPDX-License-Identifier: GPL-2.0-or-later
/* Launchers run a module: on this machine, in a throwaway guest, or on a board over ssh. */
#pragma once

#include "target/target.h"

struct guest_options {
	const char *kernel; /* --vm */
	unsigned cpus, memory_mib; /* 0 for the default */
	const char *qemu_arguments;
	string_vec packages;
};

struct launcher;

/* Each fills what the user left open in `request`, and sets its machine. NULL after an error. */
struct launcher *launcher_local(struct diag *diag, const struct installation *installation,
				struct target_request *request);
struct launcher *launcher_guest(struct diag *diag, const struct installation *installation,
				const struct cache *cache, const struct guest_options *options,
				struct target_request *request);
struct launcher *launcher_remote(struct diag *diag, const struct installation *installation,
				 const struct cache *cache, const char *url,
				 struct target_request *request);

struct launch {
	struct launcher *launcher;
	const struct target *target;
	const char *module; /* its path */
	bool wants_tables; /* of user programs, while it runs */
	bool stays_behind; /* its staprun, when tap has gone */
	string_vec staprun_options;
	string_vec settings; /* name=value */
	size_t number; /* its place among the --remote options */
	const char *prefix; /* for each line of its output; or NULL */
	const char *output; /* -o; or NULL */
	bool output_is_exclusive; /* binary, or in several files, so it cannot be merged */
};

/* Runs them side by side, passing signals on. The exit status for tap. */
int launch_all(struct diag *diag, const struct launch *launches, size_t count);

/* Stops whatever the launcher started. */
void launcher_close(struct launcher *launcher);
