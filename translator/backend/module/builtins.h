// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Where the runtime defines each built-in. Its C type is
 *
 *	int64_t (or void) SYMBOL(struct tap_context *c, int64_t or const char * arguments...)
 *	const char *SYMBOL(struct tap_context *c, char *out, arguments...)      for a string
 *
 * `out` holds tap_string_size bytes and overlaps no argument. The result is `out`, or a string that
 * stays as it is for the rest of the handler; never an argument, and never NULL.
 */
#pragma once

#include "ast/builtin.h"
#include "common/arena.h"

struct builtin_home {
	const char *unit; /* NULL if the header defines it */
	const char *header; /* without one, the generated C declares it */
};

/* False if the runtime has no such built-in. */
bool builtin_find_home(const struct builtin *builtin, struct builtin_home *home);

const char *builtin_symbol(struct arena *arena, const struct builtin *builtin);
