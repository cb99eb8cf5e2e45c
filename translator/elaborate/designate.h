// SPDX-License-Identifier: GPL-2.0-or-later
/* Which C object an expression such as `$file->f_path` designates, and what type a long carries. */
#pragma once

#include "elaborate/elaboration.h"
#include "elaborate/object.h"

/* Left on a node that has replaced a designation. */
struct resolution {
	const struct ctype *type;
	struct flow cast; /* an `&@cast` whose type is loaded only if somebody asks */
};

/* Who asks, and where failures go. */
struct asker {
	struct elaboration *work;
	struct draft *draft;
	struct diag *diag;
};

/* `$x`, @var, @cast, or a member or element of anything. */
bool is_designation(const struct node *node);
struct node *designation_root(struct node *node);

/* Changes nothing in `node`, but the object may refer to its operands. */
bool designate(const struct asker *asker, struct node *node, struct object *object);

/* A `$name` that a return probe can only know from the function's entry. */
bool is_entry_value(const struct asker *asker, const struct node *node);

/* NULL if it carries none. */
const struct ctype *carried_type(const struct asker *asker, struct node *node);
const struct ctype *variable_carried_type(struct elaboration *work, struct variable *variable);

struct access access_for(const struct asker *asker, const struct node *node);
struct lookup lookup_for(const struct asker *asker, const struct node *node);

/* The literal at `index` of an @operator, or NULL if it is absent or empty. */
const char *at_literal(const struct node *at, unsigned index);

/* pretty.c: the string for `x$`, `x$$` or `$$vars`. NULL after a failure. */
struct node *pretty_print(const struct asker *asker, struct node *node);
struct node *enumerator_name(const struct asker *asker, struct node *at);

/* context.c: what replaces a node that depends on the context, or NULL after a failure. */
bool depends_on_context(const struct node *node);
struct node *context_value(const struct asker *asker, struct node *node);
