// SPDX-License-Identifier: GPL-2.0-or-later
/* Chooses a variable's DWARF location for an address, and gives the expression its surroundings. */
#include "debuginfo/values/locations.h"

#include <stdlib.h>

#include "debuginfo/code/points.h"
#include "debuginfo/values/expression.h"

struct surroundings {
	struct expression_context context;
	struct dwarf_file *file;
	const struct code_point *point;
	unsigned nesting;
};

static struct node *refuse(struct expression_context *context, const char *why)
{
	context->why_not = context->why_not ?: why;
	return NULL;
}

static struct node *static_address(struct expression_context *context, uint64_t pc)
{
	struct dwarf_file *file = ((struct surroundings *)context)->file;
	struct image_address address;

	if (!dwarf_file_address(file, pc, &address))
		return refuse(context, "the linker has discarded it");
	return context->frame->address(context->frame, &file->image->image, address)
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

	if (!scope || !dwarf_attr(&scope->frame, DW_AT_frame_base, &attribute) ||
	    dwarf_getlocation_addr(&attribute, scope->pc, &ops, &count, 1) != 1)
		return refuse(context,
			      "it is on the stack, and its function has no frame base here");
	return inner_value(around, &attribute, ops, count);
}

/* How far the frame's address is from the stack pointer at a function's first instruction. */
static bool frame_offset_at_entry(struct dwarf_file *file, Dwarf_Die *function, int64_t *offset)
{
	Dwarf_Addr pc;
	Dwarf_Frame *rules = die_entry(function, &pc) ? dwarf_file_frame(file, pc) : NULL;
	Dwarf_Op *ops;
	size_t count;
	bool is_known = rules && dwarf_frame_cfa(rules, &ops, &count) == 0 && count == 1 &&
			ops->atom == DW_OP_bregx;

	*offset = is_known ? (int64_t)ops->number2 : 0;
	free(rules);
	return is_known;
}

static struct node *entry_value(struct expression_context *context, uint64_t number)
{
	struct surroundings *around = (struct surroundings *)context;
	struct dwarf_scope *scope = around->point->scope;
	struct entry_register wanted = { .number = (int)number };
	struct node *node = NULL;
	struct code_point entry;

	if (number < around->point->image->arch->elf.register_count &&
	    point_from_die(around->file, &scope->frame, &scope->frame, &entry) && entry.is_entry &&
	    frame_offset_at_entry(around->file, &scope->frame, &wanted.frame_offset) &&
	    (wanted.frame_address = frame_address(context))) {
		wanted.function = entry.symbol;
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

static const char *listed_place(struct expression_context *context, Dwarf_Addr pc,
				struct place *place)
{
	enum {
		MOST_ALTERNATIVES = 4
	};
	Dwarf_Op *ops[MOST_ALTERNATIVES];
	size_t counts[MOST_ALTERNATIVES];
	int found = dwarf_getlocation_addr(context->attribute, pc, ops, counts, MOST_ALTERNATIVES);

	if (found < 0)
		return arena_printf(context->frame->maker.arena,
				    "libdw cannot read its location: %s", dwarf_errmsg(-1));
	for (int i = 0; i < found; i++)
		if (expression_place(context, ops[i], counts[i], place))
			return NULL;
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
			.word_size = image->arch->word_size,
			.is_big_endian = image->arch->is_big_endian,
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

	if (dwarf_attr_integrate(variable, DW_AT_location, &attribute))
		why_not = listed_place(&around.context, point ? point_values_pc(point) : 0, place);
	else if (dwarf_attr_integrate(variable, DW_AT_const_value, &attribute))
		why_not = constant_place(&around.context, &attribute, place);
	if (why_not)
		return why_not;
	place->type = dwarf_type_of(file, variable);
	return place_join_pieces(frame->maker, image->arch, place)
		       ? NULL
		       : "part of it has been optimised out";
}

/* An optimising compiler gives a list of locations, each of which is true where it says. */
bool variable_awaits_prologue(const struct code_point *point, Dwarf_Die *variable)
{
	Dwarf_Attribute attribute;
	Dwarf_Op *ops;
	size_t count;

	if (!point->is_entry || point->is_inlined ||
	    dwarf_tag(variable) != DW_TAG_formal_parameter ||
	    !dwarf_attr(variable, DW_AT_location, &attribute) ||
	    dwarf_getlocation(&attribute, &ops, &count) != 0 || !count)
		return false;
	if (ops->atom >= DW_OP_breg0 && ops->atom <= DW_OP_breg31)
		return true;
	if (ops->atom != DW_OP_fbreg)
		return false;

	/* Above the frame's address, past any room for registers, is what the caller put there. */
	const struct arch *arch = point->image->arch;
	int room = arch->elf.link_register < 0 ? 0
					       : arch->user_calls->stack_arguments_offset -
							 arch->elf.frame_address_bias;
	bool is_callers = (int64_t)ops->number >= room;

	return !is_callers || !dwarf_attr(&point->scope->frame, DW_AT_frame_base, &attribute) ||
	       dwarf_getlocation(&attribute, &ops, &count) != 0 || count != 1 ||
	       ops->atom != DW_OP_call_frame_cfa;
}
