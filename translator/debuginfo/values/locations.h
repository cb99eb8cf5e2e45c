// SPDX-License-Identifier: GPL-2.0-or-later
/* Where a variable is: by its DWARF, or by the calling convention. */
#pragma once

#include "debuginfo/types/reader.h"
#include "debuginfo/values/scope.h"

/* locations.c. `point` may be NULL for a global. NULL on success, or why it cannot be had. */
const char *variable_place(struct dwarf_file *file, const struct code_point *point,
			   const struct frame *frame, Dwarf_Die *variable, struct place *place);

/* Whether the location is a slot in the frame, which the prologue has yet to fill. */
bool variable_awaits_prologue(const struct code_point *point, Dwarf_Die *variable);

/* convention.c. Both hold only at a function's first instruction, or just after its last. */
bool convention_parameter(const struct image *image, const struct frame *frame,
			  const struct prototype *prototype, size_t index, struct place *place);
bool convention_result(const struct image *image, const struct frame *frame,
		       const struct ctype *type, struct place *place);

/* place.c. Joining makes one value of a scalar in pieces, and fails if any is missing. */
bool ctype_is_scalar(const struct ctype *type);
bool place_join_pieces(struct node_maker maker, const struct arch *arch, struct place *place);

/* scope.c */
bool parameters_await_prologue(const struct code_point *function);

/* globals.c. Reports nothing; `why_not` is set only if there is such a variable. */
bool global_in_scope(const struct code_point *point, const struct frame *frame, const char *name,
		     struct place *place, const char **why_not);
