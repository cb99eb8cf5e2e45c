// SPDX-License-Identifier: GPL-2.0-or-later
/* DWARF expressions, translated to trees that a handler evaluates. */
#pragma once

#include <elfutils/libdw.h>

#include "debuginfo/values/scope.h"

/* What an expression may refer to. A hook returns NULL if it has no answer. */
struct expression_context {
	const struct frame *frame;
	Dwarf_Attribute *attribute; /* that the operations came from; NULL for the frame's rules */
	const struct arch *arch;
	uint64_t value_size; /* of the object, or of the piece in hand; 0 if not known */
	bool is_user;
	bool is_at_entry; /* so that the registers still have their values at entry */
	struct node *(*address)(struct expression_context *context, uint64_t address);
	struct node *(*thread_address)(struct expression_context *context, uint64_t offset);
	/* May be NULL. `value` reads that register. */
	struct node *(*entry_value)(struct expression_context *context, uint64_t number,
				    struct node *value);
	struct node *(*frame_base)(struct expression_context *context);
	struct node *(*frame_address)(struct expression_context *context);
	const char *why_not; /* after a failure: "it has been optimised out" */
};

/* Fills in all of `place` but its type. */
bool expression_place(struct expression_context *context, const Dwarf_Op *ops, size_t count,
		      struct place *place);

/* A constant object with these bytes, in the target's order. */
void expression_constant(const struct expression_context *context, const unsigned char *bytes,
			 size_t size, struct place *place);
