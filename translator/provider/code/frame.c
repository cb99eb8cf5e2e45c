// SPDX-License-Identifier: GPL-2.0-or-later
/* The intrinsics that read and write registers. */
#include "provider/code/frame.h"

struct node *frame_register_node(struct node_maker maker, struct node *dwarf_number)
{
	return node_intrinsic(maker, INTRINSIC_READ_REGISTER, NODE_KIDS(dwarf_number));
}

struct node *frame_read_register(const struct frame *frame, int dwarf_number)
{
	return frame_register_node(frame->maker, node_number(frame->maker, dwarf_number));
}

struct node *frame_write_register(const struct frame *frame, int dwarf_number)
{
	struct node *number = node_number(frame->maker, dwarf_number);

	return node_intrinsic(frame->maker, INTRINSIC_WRITE_REGISTER, NODE_KIDS(number));
}

struct node *frame_read_float(const struct frame *frame, int dwarf_number, unsigned size)
{
	return node_intrinsic(frame->maker, INTRINSIC_READ_FLOAT,
			      NODE_KIDS(node_number(frame->maker, dwarf_number),
					node_number(frame->maker, size)));
}
