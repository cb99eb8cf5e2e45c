// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * An elaborated program: what elaboration hands to the emitter. Every name is bound, every
 * expression typed and checked, and only what is reachable remains. Aliases, probe conditions,
 * context variables and the printing of unread globals have become ordinary statements.
 */
#pragma once

#include "ast/datum.h"
#include "ast/script.h"

struct handler {
	struct node *body;
	variable_vec locals;
	const struct location *location;
	unsigned index; /* in the program's handlers */

	/* For a return probe that uses @entry: the handler that fills `saved` on entry. */
	struct handler *entry;
	variable_vec saved;
};

/* How the runtime arms a kind of site: see struct tap_mechanism. */
struct mechanism {
	const char *symbol; /* "tap_kprobe_mechanism" */
	const char *unit; /* "probes/kprobe" */
	bool runs_alone; /* begin, end and error: no other handler runs meanwhile */
};

/* One place where a handler runs: see struct tap_site. */
struct site {
	const struct mechanism *mechanism;
	const struct datum *data; /* a record that the mechanism understands, or NULL */
	const char *point; /* pp(): fully resolved, as -l prints it */
	const char *function; /* ppfunc(), or NULL */

	/* Set by elaboration. */
	const char *name; /* pn(): the point as the script named it, wildcards expanded */
	const struct location *location;
	struct handler *handler; /* shared by sites where the code is the same */
};

/* A record or array that a runtime unit refers to as `extern const TYPE symbol` (or `symbol[]`). */
struct table {
	const char *symbol;
	const struct datum *data;
};

struct program {
	variable_vec globals;
	function_vec functions; /* those with a body, overloads included */
	VEC(struct handler *) handlers; /* entry handlers included */
	VEC(struct site *) sites; /* in script order */
	node_vec embedded; /* top-level C */
	VEC(struct table) tables;
	string_vec units; /* of the mechanisms and built-ins in use, and any that providers add */
};
