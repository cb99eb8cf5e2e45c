// SPDX-License-Identifier: GPL-2.0-or-later
/* POSIX extended patterns, compiled to tables that the runtime matches against. */
#pragma once

#include "ast/datum.h"
#include "diag/diag.h"

struct regex {
	const struct datum *automaton; /* a struct tap_regex: see tap/regex.h */
	unsigned group_count; /* with group 0 */
	const struct tap_regex *program; /* the same, runnable on this machine */
};

/* NULL after reporting an error at `at`. */
const struct regex *regex_compile(struct diag *diag, const struct location *at,
				  const char *pattern);
