// SPDX-License-Identifier: GPL-2.0-or-later
/* Text to declarations: arguments, macros and conditionals are applied on the way. */
#pragma once

#include "ast/script.h"
#include "target/target.h"

struct macro {
	const char *name;
	const struct location *location;
	const struct macro_body *body;
};

struct parse_options {
	struct diag *diag; /* and its arena */
	const struct target *target; /* for %( %) */
	const char *runtime; /* likewise; NULL for "kernel" */
	const char *compatible; /* --compatible, or LANGUAGE_VERSION */
	bool guru; /* without it, embedded C in a user's file is an error */
	string_vec arguments; /* $1, @1 */
	bool *arguments_used; /* one for each, set as they are pasted; may be NULL */

	/* Library macros; may be NULL. */
	const struct macro *(*find_macro)(void *library, const char *name);
	void *library;
};

/* The release of SystemTap whose language this is: `systemtap_v` in conditionals. */
#define LANGUAGE_VERSION "5.6"

/* Reads a script file, or standard input for "-". NULL after an error. */
struct source *source_read(struct diag *diag, const char *path);
struct source *source_from_text(struct arena *arena, const char *name, const char *text);

/* NULL after errors. */
struct script *parse_script(const struct parse_options *options, const struct source *source);

/* Adds the definitions of a .stpm file to `macros`, by name. */
bool parse_macros(const struct parse_options *options, const struct source *source,
		  struct map *macros);
