// SPDX-License-Identifier: GPL-2.0-or-later
/* The static staprun that runs on a guest or a board, cross-compiled when it is first needed. */
#pragma once

#include "target/target.h"

/*
 * Its path, or NULL after an error. It is named "staprun", and the name of its directory changes
 * with its contents. A CROSS_COMPILE among the make variables is tried before Debian's compiler.
 * With an `older` processor, only a compiler that keeps to its instructions is used.
 */
const char *loader_build(struct diag *diag, const struct installation *installation,
			 const struct cache *cache, const struct arch *arch,
			 const struct older_processor *older, const string_vec *make_variables);

/* The same, with the toolchain of the target's kernel if there is a tree. */
const char *loader_for_target(struct diag *diag, const struct target *target);
