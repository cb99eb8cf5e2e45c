// SPDX-License-Identifier: GPL-2.0-or-later
/* The tapset library: files found by the names that they define, and parsed when first needed. */
#pragma once

#include "parse/parse.h"

enum library_kind {
	LIBRARY_FUNCTION,
	LIBRARY_GLOBAL,
	LIBRARY_ALIAS, /* filed under its first component: "vfs" for vfs.read */
	LIBRARY_MACRO, /* only for library_names() */
};

struct library;

/* Indexes the directories, and sets `find_macro` and `library` in `options`, which it keeps. */
struct library *library_open(struct parse_options *options, const string_vec *directories);

/* The files that may define a public `name`, each parsed once. Parse errors are reported. */
script_vec library_find(struct library *library, enum library_kind kind, const char *name);

/* Every file that has a name of that kind, once. */
script_vec library_scripts(struct library *library, enum library_kind kind);

/* NULL if there is none. The name is without its @. */
const struct macro *library_macro(struct library *library, const char *name);

/* Every public name, sorted. Only files whose names come from macros are parsed for this. */
string_vec library_names(struct library *library, enum library_kind kind);
