// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A back end turns an analysed program into something that staprun can run. It is the only part of
 * the translator that knows how a probe is armed, or how a built-in is made.
 */
#pragma once

#include "analyse/analysis.h"

struct debuginfo;

struct backend_options {
	const struct target *target;
	struct debuginfo *debuginfo;
	/* Parses text of the back end's own. NULL after an error. */
	const struct script *(*parse_own)(struct diag *diag, const struct target *target,
					  const char *name, const char *text);
	string_vec defines; /* -D: NAME or NAME=VALUE */
	const char *compatible;
	bool wants_listing; /* in full, for -p3 */
	bool timing; /* -t */
	bool suppress_handler_errors;
	bool suppress_time_limits;
	const char *sign_key, *sign_certificate;
	bool use_kbuild; /* instead of the fast path */
	bool ignore_cached; /* --disable-cache, --poison-cache */
};

/* What pass 3 leaves for pass 4. */
struct translation {
	string_vec listing; /* the parts that -p3 prints; equal listings compile alike */
	const char *summary; /* for -v */
	const void *own; /* the back end's */
};

struct backend {
	const char *name; /* for --runtime */
	const char *suffix; /* of a compiled file's name */
	bool checks_by_translating; /* so pass 2 does that too, for the sake of its refusals */

	/* Why it cannot serve a target, as a clause; or NULL. */
	const char *(*obstacle)(const struct target *target);

	/* Pass 3. False after an error. */
	bool (*translate)(const struct backend_options *options, struct analysis *analysis,
			  struct translation *result);

	/*
	 * Pass 4. `directory` is private to this run. Returns the path of the compiled file, which
	 * the caller must not change; or NULL after an error.
	 */
	const char *(*compile)(struct diag *diag, const struct backend_options *options,
			       const struct translation *translation, const char *name,
			       const char *directory);
};

extern const struct backend module_backend, bpf_backend;
