// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The part of tapsets/core/arguments.stp that is the same for each of 32 arguments: the globals
 * argv_1 to argv_32, and the function __script_argument(n).
 */
#pragma once

#include "library/library.h"

/* The names of that kind which it declares. */
string_vec arguments_names(struct arena *arena, enum library_kind kind);
bool arguments_declare(struct arena *arena, enum library_kind kind, const char *name);

struct script *arguments_parse(const struct parse_options *options);
