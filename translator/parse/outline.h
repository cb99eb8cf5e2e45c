// SPDX-License-Identifier: GPL-2.0-or-later
/* The public names that a file may define, found without preprocessing or parsing it. */
#pragma once

#include "parse/parse.h"

struct outline {
	string_vec functions;
	string_vec globals;
	string_vec aliases; /* their first components */
	string_vec macros;
	bool is_incomplete; /* macros or conditionals make some of the names */
};

struct outline outline_source(struct arena *arena, const struct source *source);
