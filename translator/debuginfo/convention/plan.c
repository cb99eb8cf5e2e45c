// SPDX-License-Identifier: GPL-2.0-or-later
/* Chooses the rules for a function, and turns what they say into places. */
#include "common/text.h"
#include "debuginfo/convention/rules.h"
#include "debuginfo/dwarf/producer.h"
#include "debuginfo/elf/program.h"
#include "debuginfo/elf/symbols.h"

static const struct calling_convention *calls_of(const struct image *image)
{
	return image->kind == IMAGE_USER ? image->arch->user_calls : &image->arch->kernel_calls;
}

static struct call_plan plan_go_function(struct cursor cursor, const struct code_point *function,
					 const struct prototype *prototype)
{
	static const struct calling_convention all_on_stack;
	struct dwarf_file *file = image_state(function->image)->dwarf;
	bool has_registers = die_producer(file, &function->scope->frame)->has_go_registers;

	if (function->symbol && text_ends_with(function->symbol->name, ".abi0"))
		return (struct call_plan){ 0 };
	cursor.calls = has_registers ? cursor.arch->go_calls : &all_on_stack;
	if (!cursor.calls)
		return (struct call_plan){ 0 };
	return plan_for_go(cursor, prototype, go_arguments_size(function->image, function->symbol));
}

struct call_plan call_plan_by_rules(const struct code_point *function,
				    const struct prototype *prototype)
{
	struct image_state *image = image_state(function->image);
	const struct arch *arch = image->image.arch;
	struct cursor cursor = { .arena = image->arena,
				 .arch = arch,
				 .calls = calls_of(function->image),
				 .is_gcc = true };

	cursor.has_float_registers = image->image.kind == IMAGE_USER &&
				     !(image->file->header.e_flags & arch->elf.soft_float_flag);
	if (!function->scope)
		return plan_for_c(cursor, prototype);

	/* clang says so if an attribute has chosen another convention. */
	uint64_t stated =
		die_number(&function->scope->frame, DW_AT_calling_convention, DW_CC_normal);

	if (stated != DW_CC_normal && stated != DW_CC_nocall)
		return (struct call_plan){ 0 };
	cursor.is_gcc = die_producer(image->dwarf, &function->scope->frame)->is_gcc;
	switch (die_language(&function->scope->function)) {
	case LANGUAGE_C:
	case LANGUAGE_CXX:
		return plan_for_c(cursor, prototype);
	case LANGUAGE_RUST:
		return plan_for_rust(cursor, prototype);
	case LANGUAGE_GO:
		return plan_go_function(cursor, function, prototype);
	default:
		return (struct call_plan){ 0 };
	}
}

/*
 * clang describes no class that is passed by its address and never used, but the symbol has them
 * all.
 */
static bool lacks_parameters(struct image_state *image, Dwarf_Die *function)
{
	Dwarf_Die origin = die_origin(function);
	Dwarf_Attribute attribute;
	const char *symbol =
		dwarf_formstring(dwarf_attr_integrate(function, DW_AT_linkage_name, &attribute));
	int described = 0;

	if (!symbol || die_language(function) != LANGUAGE_CXX ||
	    !die_producer(image->dwarf, function)->is_llvm)
		return false;
	DIE_EACH_CHILD(child, &origin)
		described += dwarf_tag(&child) == DW_TAG_unspecified_parameters ||
			     (dwarf_tag(&child) == DW_TAG_formal_parameter &&
			      !die_flag(&child, DW_AT_artificial));
	return described != symbol_parameter_count(symbol);
}

struct call_plan call_plan(const struct code_point *function, const struct prototype *prototype)
{
	struct call_plan plan = call_plan_by_rules(function, prototype);

	if (function->scope &&
	    lacks_parameters(image_state(function->image), &function->scope->function))
		plan.parameters.count = 0;
	return plan;
}

/* `moved` is how far the stack pointer has risen since the function's first instruction. */
static bool part_place(const struct image *image, const struct frame *frame,
		       const struct passed_part *part, int64_t moved, struct place *place)
{
	if (part->number != ON_STACK)
		return place_in_registers(image->arch, frame, (uint64_t)part->number, part->size,
					  place);

	struct node *stack = frame->read_register(frame, calls_of(image)->stack_pointer);

	place->kind = PLACE_MEMORY;
	place->node = node_binary(frame->maker, OP_ADD, stack,
				  node_number(frame->maker, part->stack_offset - moved));
	return true;
}

static bool passed_place(const struct image *image, const struct frame *frame,
			 const struct passing *passing, int64_t moved, struct place *place)
{
	const struct passed_part *first = passing->parts.items;
	struct arena *arena = frame->maker.arena;

	if (passing->is_indirect) {
		if (!part_place(image, frame, first, moved, place))
			return false;
		if (place->kind == PLACE_MEMORY)
			place->node = place_load(frame->maker, image->kind == IMAGE_USER,
						 place->node, image->arch->word_size, false);
		place->kind = PLACE_MEMORY;
		place->store = NULL;
		return true;
	}
	if (passing->parts.count == 1 && !first->offset && first->size >= place->type->size)
		return part_place(image, frame, first, moved, place);
	place->kind = PLACE_PIECES;
	VEC_EACH(part, &passing->parts) {
		struct place *piece = ARENA_NEW(arena, struct place);

		if (!part_place(image, frame, part, moved, piece))
			return false;
		VEC_PUSH(arena, &place->pieces,
			 (struct place_piece){ part->offset * 8, part->size * 8, piece });
	}
	return place_join_pieces(frame->maker, image->arch->is_big_endian, place);
}

bool parameter_place(const struct image *image, const struct frame *frame,
		     const struct passing *passing, const struct ctype *type, struct place *place)
{
	*place = (struct place){ .type = type };
	return passed_place(image, frame, passing, 0, place);
}

bool result_place(const struct code_point *function, const struct frame *frame,
		  const struct passing *passing, const struct ctype *type, struct place *place)
{
	const struct image *image = function->image;
	const struct calling_convention *calls = calls_of(image);

	*place = (struct place){ .type = type };
	if (!passing->is_indirect)
		return passed_place(image, frame, passing,
				    image->arch->elf.link_register < 0 ? image->arch->word_size : 0,
				    place);
	if (calls->returns_result_address && !is_private_to_llvm(function)) {
		place->kind = PLACE_MEMORY;
		place->node = frame->read_register(frame, calls->return_register);
		return true;
	}
	if (!passed_place(image, frame, passing, 0, place))
		return false;
	place->node = NODE_MAKE(frame->maker, NODE_AT, place->node);
	place->node->op = OP_AT_ENTRY;
	return true;
}
