// SPDX-License-Identifier: GPL-2.0-or-later
/* POSIX extended patterns, compiled to tables that the runtime matches against. */
#pragma once

#include "diag/diag.h"

struct regex {
	unsigned group_count; /* with group 0 */
	const struct tap_regex *program; /* see tap/regex.h */
	size_t set_bytes; /* the size of its sets */
};

/* NULL after reporting an error at `at`. */
const struct regex *regex_compile(struct diag *diag, const struct location *at,
				  const char *pattern);
