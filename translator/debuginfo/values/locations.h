// SPDX-License-Identifier: GPL-2.0-or-later
/* Where a variable is: by its DWARF, or by the calling convention. */
#pragma once

#include "debuginfo/convention/convention.h"

/* locations.c. `point` may be NULL for a global. NULL on success, or why it cannot be had. */
const char *variable_place(struct dwarf_file *file, const struct code_point *point,
			   const struct frame *frame, Dwarf_Die *variable, struct place *place);

/*
 * prologue.c. At a function's first instruction, whether a parameter's location is a slot in a
 * frame that the prologue has yet to make or fill.
 */
bool variable_awaits_prologue(const struct code_point *point, Dwarf_Die *variable);
bool is_argument_register(const struct arch *arch, int number);

/*
 * Whether its first location is in slots that the caller has filled, and so holds at the entry too.
 */
bool variable_is_on_callers_stack(const struct code_point *point, Dwarf_Die *variable,
				  struct passing *passing);

/* misdescribed.c. Whether an expression in a variable's location is of a kind that is wrong. */
bool is_misdescribed(const struct code_point *point, Dwarf_Die *variable, Dwarf_Attribute *location,
		     const Dwarf_Op *ops, size_t count);

/* For a place that has its type. False if it is wrong and cannot be put right. */
bool correct_place(const struct code_point *point, Dwarf_Die *variable, struct node_maker maker,
		   struct place *place);

/* scope.c. With `must`, only if one could not be read at all, and not merely in fewer ways. */
bool parameters_await_prologue(const struct code_point *function, bool must);

/*
 * globals.c. A per-CPU variable is linked as a template that never changes. If `address` is one's,
 * this moves the place to the running CPU's copy.
 */
void choose_this_cpu(struct image *image, struct image_address address, struct node_maker maker,
		     struct place *place);

/* Reports nothing; `why_not` is set only if there is such a variable. */
bool global_in_scope(const struct code_point *point, const struct frame *frame, const char *name,
		     struct place *place, const char **why_not);
