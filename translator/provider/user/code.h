// SPDX-License-Identifier: GPL-2.0-or-later
/* What code.c, which places user-space probes, passes to variables.c. */
#pragma once

#include "provider/user/image.h"

/* The data of a match. */
struct process_match {
	struct user_image *program, *image; /* the second holds the probe */
	const struct marker *marker; /* or NULL */
	const char *plt_name; /* or NULL */
};

extern const struct provider process_provider;

bool process_variable(const struct lookup *lookup, const char *name, struct place *place);
scope_variable_vec process_variables(const struct lookup *lookup);
struct node *process_text_variable(const struct lookup *lookup, const char *name);
bool process_global(const struct lookup *lookup, const char *name, const char *where,
		    struct place *place);
struct node *process_at_operator(const struct lookup *lookup, const struct node *at);
