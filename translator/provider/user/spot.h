// SPDX-License-Identifier: GPL-2.0-or-later
/* Chooses the instructions that a probe in a program needs, and checks that they can take one. */
#pragma once

#include "provider/user/image.h"

/* False for code that is entered without a return address. */
bool function_has_caller(const struct code_point *function);

/* Whether the kernel's own return probe, which replaces the return address, would do no harm. */
bool tolerates_trampoline(struct image *program, const struct code_point *function);

/* Completes a site whose address is set. Returns NULL, or why not and what to do instead. */
const char *place_user_site(struct probe_environment *environment, struct user_image *image,
			    const struct code_point *code, bool is_return,
			    struct user_code_site *site);

/*
 * Has a function's probe fire once for each call, even if a loop leads back to its instruction.
 * Returns as the last does.
 */
const char *place_turns(struct probe_environment *environment, const struct code_point *function,
			struct user_code_site *site);

/* For a return: has @entry wait for the prologue if it must, and then moves `function` there. */
void place_body(struct probe_environment *environment, struct code_point *function,
		struct user_code_site *site);

/* Adds to the images what the runtime needs in order to see returns at their destinations. */
void describe_destinations(struct probe_environment *environment, struct diag *diag,
			   const struct program *program);
