// SPDX-License-Identifier: GPL-2.0-or-later
/* A loop may begin at the very instruction on which a function's probe stands. */
#pragma once

#include "debuginfo/machine/exits.h"

/*
 * The jumps that lead back to a function's entry, or to the end of its prologue, without a new
 * call. One is how Go starts a function again after its stack has grown.
 */
jump_vec jumps_back_to(const struct code_point *point);

/*
 * Whether a jump in an inlined copy leads back to its start. That may be the copy's own loop or its
 * caller's, since both can compile to the same code with the same ranges.
 */
bool inlined_copy_loops(const struct code_point *copy);
