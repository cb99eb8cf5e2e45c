// SPDX-License-Identifier: GPL-2.0-or-later
/* One invocation of tap, and its work for each target. */
#pragma once

#include <sys/types.h>

#include "driver/options.h"
#include "elaborate/elaborate.h"

struct backend;

struct invocation {
	struct diag *diag;
	struct options options;
	struct installation installation;
	const struct cache *cache;
	VEC(const struct source *) sources; /* read once, and parsed for each target */
	const bool *arguments_used;
	const struct backend *backend; /* for the target in hand */
};

/* installation.c */
bool installation_find(struct diag *diag, struct installation *installation);

/* sources.c */
bool read_sources(struct invocation *invocation);
/* Pass 1. Fills `request` for pass 2. */
bool parse_sources(struct invocation *invocation, const struct target *target,
		   struct elaborate_request *request);
/* The same for this text in place of the command line's scripts, or for the library alone. */
bool parse_text(const struct invocation *invocation, const struct target *target, const char *name,
		const char *text, struct elaborate_request *request);

/* examples.c */
const struct source *example_read(const struct invocation *invocation, const char *name);
/* Prints the help of the one that is named, or else lists them all. */
bool example_describe(const struct invocation *invocation);

/* search.c */
bool is_search(struct arena *arena, const char *pattern);
bool print_search(struct invocation *invocation, const struct target *target, const char *pattern,
		  bool variables);
/* What -l or -L would print for these points. Whatever fails is left out. */
string_vec list_quietly(const struct invocation *invocation, const struct target *target,
			const char *points, bool variables);

/* explain.c */
struct declaration {
	const struct location *location;
	const char *heading; /* "function f:long()", "global g", "probe a.b" or "macro @m" */
};

typedef VEC(struct declaration) declaration_vec;

/* In the user's scripts, and then in the library. */
declaration_vec declarations_named(const struct elaborate_request *request, const char *name);
const char *declaration_comment(struct arena *arena, const struct declaration *declaration);
bool print_explanation(struct invocation *invocation, const struct target *target);

/* editor/server.c. Returns when the editor has gone. */
bool serve_editor(const struct invocation *invocation, const struct target_request *target);

/* pipeline.c. Each stops after the pass that was asked for. */
struct compilation;

/* Passes 1 to 3. NULL after an error. */
struct compilation *translate(struct invocation *invocation, const struct target *target);
/* Starts a process that does pass 4 in silence, for the cache. Its id, or -1. */
pid_t compile_ahead(struct compilation *work);
/* Pass 4, which says what there is to launch. */
bool compile(struct compilation *work, struct launch *launch);

double milliseconds_now(void);

/* fallback.c */
/* Whether the command line leaves tap free to run the script as BPF. */
bool may_fall_back(const struct options *options);
/* Translates the script for BPF if no module will do and BPF will, and says so. Else NULL. */
struct compilation *fall_back(struct invocation *invocation, const struct target *target);

/* report.c: what -p2, -l, -L and the --dump options print. */
void print_program(struct arena *arena, const struct program *program);
bool print_listing(const struct elaborate_request *request, bool variables);
void print_library(const struct elaborate_request *request, enum library_kind kind);
void print_lines(const string_vec *lines);

/* targets.c: does what was asked on every target. The exit status. */
int serve_targets(struct invocation *invocation);
