// SPDX-License-Identifier: GPL-2.0-or-later
/* The registers in a handler's context, as expressions. They serve kernel and user frames alike. */
#pragma once

#include "debuginfo/values/scope.h"

/* For struct frame. */
struct node *frame_read_register(const struct frame *frame, int dwarf_number);
struct node *frame_read_float(const struct frame *frame, int dwarf_number, unsigned size);
struct node *frame_write_register(const struct frame *frame, int dwarf_number);

/* The same with a number that is computed, as in @kregister(n). */
struct node *frame_register_node(struct node_maker maker, struct node *dwarf_number);
