// SPDX-License-Identifier: GPL-2.0-or-later
/* What builtins/user_symbols offers to the other built-ins that name user addresses. */
#pragma once

#include "services/tables/tables.h"

/* Follows the last address of a stack that is cut short, and is the last line of a printed one. */
#define TAP_CUT_MARK "..."
#define TAP_CUT_NAME "[truncated]"

struct tap_user_name {
	struct tap_user_place place;
	const char *symbol; /* or NULL; it lasts until the run ends */
	unsigned long offset, size; /* in the symbol, or else in the file as it is loaded */
	bool is_signal_return; /* so that the next address of a stack is no return address */
};

/* `near` is a place that this handler has found, which may spare a search. */
struct tap_user_name tap_user_name_at(struct tap_context *c, const struct tap_user_place *near,
				      unsigned long address, bool is_return_address);

static inline struct tap_user_name tap_user_name_of(struct tap_context *c, unsigned long address,
						    bool is_return_address)
{
	return tap_user_name_at(c, &(struct tap_user_place){}, address, is_return_address);
}

/* Prints a frame as a line. `source` follows the name, and may be NULL. */
void tap_print_user_frame(struct tap_context *c, unsigned long address,
			  const struct tap_user_name *name, const char *source, unsigned line);

/* Prints the current stack, however deep it is, with `print` for each frame. */
void tap_print_user_stack(struct tap_context *c,
			  void (*print)(struct tap_context *c, unsigned long address,
					bool is_return_address));
