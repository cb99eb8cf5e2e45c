// SPDX-License-Identifier: GPL-2.0-or-later
/* Chooses a variable's DWARF location for an address, and gives the expression its surroundings. */
#include "debuginfo/values/locations.h"

#include <stdlib.h>

#include "debuginfo/code/points.h"
#include "debuginfo/dwarf/views.h"
#include "debuginfo/values/expression.h"

struct surroundings {
	struct expression_context context;
	struct dwarf_file *file;
	const struct code_point *point;
	unsigned nesting;
	struct image_address named; /* the address that the expression last named */
	struct node *named_node;
};

static struct node *refuse(struct expression_context *context, const char *why)
{
	context->why_not = context->why_not ?: why;
	return NULL;
}

static struct node *static_address(struct expression_context *context, uint64_t pc)
{
	struct surroundings *around = (struct surroundings *)context;
	struct dwarf_file *file = around->file;

	if (!dwarf_file_address(file, pc, &around->named))
		return refuse(context, "the linker has discarded it");
	around->named_node =
		context->frame->address(context->frame, &file->image->image, around->named);
	return around->named_node
		       ?: refuse(context, "its address cannot be worked out at run time");
}

static struct node *thread_address(struct expression_context *context, uint64_t offset)
{
	const struct frame *frame = context->frame;
	struct image *image = &((struct surroundings *)context)->file->image->image;

	return (frame->thread_address ? frame->thread_address(frame, image, offset) : NULL)
		       ?: refuse(context,
				 "it is thread-local storage that is placed only at run time");
}

/* The number that a frame base or a frame's rule stands for. */
static struct node *inner_value(struct surroundings *outer, Dwarf_Attribute *attribute,
				const Dwarf_Op *ops, size_t count)
{
	enum {
		DEEPEST = 2
	};
	struct surroundings inner = *outer;
	struct place place;

	inner.context.attribute = attribute;
	inner.context.value_size = 0;
	if (++inner.nesting <= DEEPEST && expression_place(&inner.context, ops, count, &place) &&
	    place.node)
		return place.node;
	return refuse(&outer->context,
		      inner.context.why_not ?: "its frame is described in terms of itself");
}

static struct node *frame_address(struct expression_context *context)
{
	struct surroundings *around = (struct surroundings *)context;
	Dwarf_Frame *rules =
		around->point ? dwarf_file_frame(around->file, around->point->scope->pc) : NULL;
	struct node *node = NULL;
	Dwarf_Op *ops;
	size_t count;

	if (rules && dwarf_frame_cfa(rules, &ops, &count) == 0 && count)
		node = inner_value(around, NULL, ops, count);
	free(rules);
	return node
		       ?: refuse(context,
				 "it is on the stack, and no unwind table covers this address");
}

static struct node *frame_base(struct expression_context *context)
{
	struct surroundings *around = (struct surroundings *)context;
	struct dwarf_scope *scope = around->point ? around->point->scope : NULL;
	Dwarf_Attribute attribute;
	Dwarf_Op *ops;
	size_t count;

	if (!scope || !die_location(&scope->frame, DW_AT_frame_base, &attribute) ||
	    dwarf_getlocation_addr(&attribute, scope->pc, &ops, &count, 1) != 1)
		return refuse(context,
			      "it is on the stack, and its function has no frame base here");
	return inner_value(around, &attribute, ops, count);
}

static struct node *entry_value(struct expression_context *context, uint64_t number,
				struct node *value)
{
	struct surroundings *around = (struct surroundings *)context;
	struct dwarf_scope *scope = around->point->scope;
	struct entry_register wanted = { .value = value, .number = (int)number };
	struct node *node = NULL;
	struct frame_rule at_entry;
	struct code_point entry;

	if (point_from_die(around->file, &scope->frame, &scope->frame, &entry) && entry.is_entry &&
	    frame_rule_at(around->file, entry.scope->pc, &at_entry) &&
	    (wanted.frame_address = frame_address(context))) {
		wanted.function = entry.symbol;
		wanted.frame_offset = at_entry.offset;
		node = context->frame->entry_value(context->frame, &wanted);
	}
	return node
		       ?: refuse(context,
				 "its register has been reused, and cannot be recorded at the function's entry");
}

static const char *constant_place(struct expression_context *context, Dwarf_Attribute *attribute,
				  struct place *place)
{
	Dwarf_Block block;
	Dwarf_Word number;

	*place = (struct place){ .kind = PLACE_VALUE };
	if (dwarf_formudata(attribute, &number) == 0)
		place->node = node_number(context->frame->maker, (int64_t)number);
	else if (dwarf_formblock(attribute, &block) == 0)
		expression_constant(context, block.data, block.length, place);
	else
		return "it is a constant that the compiler keeps out of memory";
	return NULL;
}

static const char *listed_place(struct surroundings *around, Dwarf_Die *variable,
				struct place *place)
{
	struct expression_context *context = &around->context;
	const struct code_point *point = around->point;
	struct arena *arena = context->frame->maker.arena;
	Dwarf_Addr pc = point ? point_values_pc(point) : 0;
	unsigned view = point && pc == point->scope->pc ? point->scope->view : LAST_VIEW;
	uint64_t size = context->value_size;
	listed_location_vec found = { 0 };

	/* A parameter cannot have changed before it has had a place. */
	bool takes_next =
		point && dwarf_tag(variable) == DW_TAG_formal_parameter && point->is_start;

	if (!locations_at(arena, variable, context->attribute, pc, view, takes_next, &found))
		return arena_printf(arena, "libdw cannot read its location: %s", dwarf_errmsg(-1));
	VEC_EACH(each, &found) {
		context->value_size = size;
		if (point &&
		    is_misdescribed(point, variable, context->attribute, each->ops, each->count))
			refuse(context, "the compiler's description of it cannot be right");
		else if (expression_place(context, each->ops, each->count, place))
			return NULL;
	}
	return context->why_not
		       ?: "it has no value at this address: it is not yet set, or no longer needed";
}

const char *variable_place(struct dwarf_file *file, const struct code_point *point,
			   const struct frame *frame, Dwarf_Die *variable, struct place *place)
{
	const struct image *image = &file->image->image;
	Dwarf_Attribute attribute;
	struct surroundings around = {
		.context = {
			.frame = frame,
			.attribute = &attribute,
			.arch = image->arch,
			.value_size = dwarf_type_of(file, variable)->size,
			.is_user = image->kind == IMAGE_USER,
			.is_at_entry = point && point->is_entry,
			.address = static_address,
			.thread_address = thread_address,
			.entry_value = point && frame->entry_value ? entry_value : NULL,
			.frame_base = frame_base,
			.frame_address = frame_address,
		},
		.file = file,
		.point = point,
	};
	const char *why_not = "it has been optimised out";

	if (die_location(variable, DW_AT_location, &attribute))
		why_not = listed_place(&around, variable, place);
	else if (dwarf_attr_integrate(variable, DW_AT_const_value, &attribute))
		why_not = constant_place(&around.context, &attribute, place);
	if (why_not)
		return why_not;
	if (place->kind == PLACE_MEMORY && place->node == around.named_node)
		choose_this_cpu(&file->image->image, around.named, frame->maker, place);
	place->type = dwarf_type_of(file, variable);
	if (point && !correct_place(point, variable, frame->maker, place))
		return "the compiler's description of it does not fit its type";
	return place_join_pieces(frame->maker, image->arch->is_big_endian, place)
		       ? NULL
		       : "part of it has been optimised out";
}
