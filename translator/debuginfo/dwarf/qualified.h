// SPDX-License-Identifier: GPL-2.0-or-later
/* Names with their namespaces and classes, and the choice among entries of the same bare name. */
#pragma once

#include "debuginfo/dwarf/file.h"

/* False in C and Go. */
bool die_may_have_scopes(Dwarf_Die *die);

/* "net::Header". Namespaces that are inline or anonymous are left out. */
const char *die_qualified_name(struct arena *arena, Dwarf_Die *die);

/* What follows the last "::" that is not among a template's arguments. */
const char *name_without_scopes(const char *name);

/*
 * As in C++, a name means what the nearest scope around `function` has. Failing that it may mean
 * something in any scope, as long as only one has it.
 */
struct name_choice {
	struct arena *arena;
	const char *written; /* "x", "inner::x" or "::x" */
	Dwarf_Die *function; /* or NULL */

	size_t rank; /* of the best so far; 0 if there is none */
	string_vec best; /* their qualified names, each once */
};

enum name_offer {
	NAME_WORSE, /* or it does not match at all */
	NAME_AS_GOOD,
	NAME_BETTER,
};

/* The entry's own name must be name_without_scopes(written). */
enum name_offer name_choice_offer(struct name_choice *choice, Dwarf_Die *die);

/* Whether the best is in a scope around the function, so that no other unit can have a better. */
bool name_choice_is_in_scope(const struct name_choice *choice);
