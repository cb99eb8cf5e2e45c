// SPDX-License-Identifier: GPL-2.0-or-later
/* Every probe point that can be named, as a tree of components: providers' forms and aliases. */
#pragma once

#include "elaborate/elaborate.h"

enum argument_kind {
	ARGUMENT_NONE,
	ARGUMENT_NUMBER,
	ARGUMENT_STRING
};

struct point_branch {
	const char *name; /* NULL for a provider's NAME, which takes any */
	enum argument_kind argument;
	struct map children; /* by branch_label() */

	/* What a point that ends here means. */
	VEC(const struct provider *) providers;
	probe_vec aliases;
};

struct point_tree;

struct point_tree *point_tree_new(struct diag *diag, struct library *library,
				  const script_vec *scripts);

/* The root, once every point whose first component matches `pattern` is in the tree. */
const struct point_branch *point_tree_root(struct point_tree *tree, const char *pattern);

/* "function(string)" */
const char *branch_label(struct arena *arena, const char *name, enum argument_kind argument);
enum argument_kind argument_kind_of(const struct component *component);
