// SPDX-License-Identifier: GPL-2.0-or-later
/* Calls of the runtime's built-ins for registers. */
#include "provider/frame.h"

static const struct builtin read_register = {
	.symbol = "tap_read_register",
	.unit = "builtins/frame",
	.result = TYPE_LONG,
	.is_pure = true,
	.can_fail = true,
};

static const struct builtin write_register = {
	.symbol = "tap_write_register",
	.unit = "builtins/frame",
	.result = TYPE_LONG,
	.can_fail = true,
	.needs_guru = true,
};

struct node *frame_register_node(struct node_maker maker, struct node *dwarf_number)
{
	return node_builtin(maker, &read_register, NODE_KIDS(dwarf_number));
}

struct node *frame_read_register(const struct frame *frame, int dwarf_number)
{
	return frame_register_node(frame->maker, node_number(frame->maker, dwarf_number));
}

struct node *frame_write_register(const struct frame *frame, int dwarf_number)
{
	struct node *number = node_number(frame->maker, dwarf_number);

	return node_builtin(frame->maker, &write_register, NODE_KIDS(number));
}
