// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Parsed scripts to a program: probe points resolved, names bound, dead code removed, types found.
 */
#pragma once

#include "library/library.h"
#include "provider/provider.h"

struct elaborate_request {
	struct diag *diag;
	struct probe_environment *environment;
	struct library *library;
	script_vec scripts; /* the user's */
	const char *cgroup; /* --cgroup; or NULL */
	bool unoptimized; /* -u */
	bool timing; /* -t: empty handlers stay, since their hits are counted */
	bool names_fields; /* --named-events */
	bool skip_bad_variables;
	bool hide_unread_globals; /* --no-global-var-display */
};

/* NULL after errors. */
struct program *elaborate(const struct elaborate_request *request);

/* The sorted lines of -l, or with `variables` of -L, for the first probe of the first script. */
string_vec elaborate_listing(const struct elaborate_request *request, bool variables);

/* Every form of probe point that the providers accept, sorted. */
string_vec elaborate_probe_types(struct arena *arena);
