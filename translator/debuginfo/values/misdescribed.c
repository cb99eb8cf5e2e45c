// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * What compilers are known to describe wrongly: it is put right where that is certain, and else
 * refused.
 */
#include "debuginfo/code/points.h"
#include "debuginfo/convention/rules.h"
#include "debuginfo/dwarf/producer.h"
#include "debuginfo/dwarf/views.h"
#include "debuginfo/machine/callers.h"
#include "debuginfo/values/locations.h"

static bool is_frame_register(const struct arch *arch, int number)
{
	return number == arch->user_calls->stack_pointer || number == arch->elf.frame_pointers[0] ||
	       number == arch->elf.frame_pointers[1];
}

/* When LLVM spills a register that a value is computed from, it may forget to load it again. */
static bool computes_with_frame(const struct code_point *point, const Dwarf_Op *ops, size_t count)
{
	struct dwarf_file *file = image_state(point->image)->dwarf;
	const struct arch *arch = point->image->arch;
	struct frame_rule rule = { .number = -1 };

	for (size_t i = 0, start = count; i < count; i++) {
		int atom = ops[i].atom, number = atom - DW_OP_breg0;

		if (atom == DW_OP_stack_value && start + 1 < i)
			return true;
		if (atom == DW_OP_deref || atom == DW_OP_deref_size || atom == DW_OP_piece)
			start = count;
		if (number == arch->user_calls->stack_pointer ||
		    (number >= 0 && is_frame_register(arch, number) &&
		     frame_rule_at(file, point->scope->pc, &rule) && rule.number == number))
			start = i;
	}
	return false;
}

static bool has_register(const listed_location_vec *locations, const Dwarf_Op *wanted)
{
	VEC_EACH(location, locations)
		for (size_t i = 0; i < location->count; i++)
			if (location->ops[i].atom == wanted->atom &&
			    (wanted->atom != DW_OP_regx ||
			     location->ops[i].number == wanted->number))
				return true;
	return false;
}

/* LLVM may name the entry's value of a register to which the parameter was only copied later. */
static bool names_wrong_entry_value(const struct code_point *point, Dwarf_Die *variable,
				    Dwarf_Attribute *location, const Dwarf_Op *op)
{
	listed_location_vec at_entry = { 0 };
	Dwarf_Attribute inner;
	struct code_point entry;
	Dwarf_Op *ops;
	size_t count;

	if ((op->atom != DW_OP_entry_value && op->atom != DW_OP_GNU_entry_value) ||
	    !point_from_die(image_state(point->image)->dwarf, &point->scope->frame,
			    &point->scope->frame, &entry) ||
	    dwarf_getlocation_attr(location, op, &inner) != 0 ||
	    dwarf_getlocation(&inner, &ops, &count) != 0 || !count)
		return false;
	locations_at(image_state(point->image)->arena, variable, location, point_values_pc(&entry),
		     0, true, &at_entry);
	return !has_register(&at_entry, ops);
}

/* LLVM has no views, so what it computes at a function's start may follow the first statement. */
static bool is_already_changed(const struct code_point *point, Dwarf_Die *variable,
			       const Dwarf_Op *ops, size_t count)
{
	if (!point->is_entry || point->is_inlined ||
	    dwarf_tag(variable) != DW_TAG_formal_parameter ||
	    ops[count - 1].atom != DW_OP_stack_value)
		return false;

	/* Masks, shifts to the right and conversions only cut a value out of its register. */
	for (size_t i = 0; i < count; i++)
		if ((ops[i].atom >= DW_OP_breg0 && ops[i].atom <= DW_OP_breg31 && ops[i].number) ||
		    (ops[i].atom >= DW_OP_div && ops[i].atom <= DW_OP_shl) ||
		    ops[i].atom == DW_OP_xor)
			return true;
	return false;
}

/* Where only one part of a small value has a place, Go describes it as if it were the whole. */
static bool is_part_for_whole(const struct code_point *point, Dwarf_Die *variable,
			      const Dwarf_Attribute *location, const Dwarf_Op *last)
{
	struct dwarf_file *file = image_state(point->image)->dwarf;
	const struct ctype *type = dwarf_type_of(file, variable);
	uint64_t word = point->image->arch->word_size;

	if (location->form == DW_FORM_exprloc || last->atom == DW_OP_piece || type->size > 4 * word)
		return false;

	struct shape shape = type_shape(file->arena, type);

	return !shape.has_long_array && (shape.scalars.count > 1 ||
					 (shape.scalars.count && shape.scalars.items->size > word &&
					  !shape.scalars.items->is_float));
}

/* GCC goes on naming the register that brought a struct's address when it has another use. */
static bool has_lost_address(const struct code_point *point, Dwarf_Die *variable,
			     const Dwarf_Attribute *location, const Dwarf_Op *op)
{
	int number = op->atom - DW_OP_breg0;

	return !point->is_entry && point->symbol && location->form == DW_FORM_exprloc &&
	       dwarf_tag(variable) == DW_TAG_formal_parameter &&
	       is_argument_register(point->image->arch, number) &&
	       code_before_may_write(point, number);
}

/* LLVM names one register for a wider value whose other half came on the stack. */
static bool is_half_for_whole(const struct code_point *point, Dwarf_Die *variable,
			      const Dwarf_Op *ops, size_t count)
{
	const struct arch *arch = point->image->arch;
	uint64_t whole = dwarf_type_of(image_state(point->image)->dwarf, variable)->size;

	for (size_t i = 0; arch->word_size == 4 && i < count; i++) {
		int atom = ops[i].atom;
		bool is_register = atom >= DW_OP_reg0 && atom <= DW_OP_reg31 &&
				   !arch_float_bank(arch, (uint64_t)(atom - DW_OP_reg0));
		bool was_register = (atom == DW_OP_entry_value || atom == DW_OP_GNU_entry_value) &&
				    i + 1 < count && ops[i + 1].atom == DW_OP_stack_value;
		size_t next = i + 1 + was_register;

		if ((is_register || was_register) &&
		    (next == count		     ? whole
		     : ops[next].atom == DW_OP_piece ? ops[next].number
						     : 0) > arch->word_size)
			return true;
	}
	return false;
}

bool is_misdescribed(const struct code_point *point, Dwarf_Die *variable, Dwarf_Attribute *location,
		     const Dwarf_Op *ops, size_t count)
{
	const struct producer *producer =
		die_producer(image_state(point->image)->dwarf, &point->scope->frame);

	if (count && producer->is_llvm)
		return computes_with_frame(point, ops, count) ||
		       is_already_changed(point, variable, ops, count) ||
		       is_half_for_whole(point, variable, ops, count) ||
		       names_wrong_entry_value(point, variable, location, ops);
	if (count && producer->is_gcc)
		return has_lost_address(point, variable, location, ops);
	return count && producer->optimises && die_language(variable) == LANGUAGE_GO &&
	       is_part_for_whole(point, variable, location, &ops[count - 1]);
}

static bool has_one_location(Dwarf_Die *variable)
{
	Dwarf_Addr base, start, end;
	Dwarf_Attribute location;
	ptrdiff_t next;
	Dwarf_Op *ops;
	size_t count;

	return die_location(variable, DW_AT_location, &location) &&
	       (next = dwarf_getlocations(&location, 0, &base, &start, &end, &ops, &count)) > 0 &&
	       dwarf_getlocations(&location, next, &base, &start, &end, &ops, &count) == 0;
}

/*
 * For a struct that is passed by an address on the stack, LLVM 14 describes only that address. In
 * Rust there is no telling whether the function is `extern "C"`, and so has the struct itself
 * there.
 */
static bool follow_address(const struct code_point *point, Dwarf_Die *variable,
			   struct node_maker maker, struct place *place)
{
	struct dwarf_file *file = image_state(point->image)->dwarf;
	struct parameter parameter = { .type = place->type };
	struct prototype alone = { .result = type_void(file->image),
				   .parameters = { &parameter, 1, 1 } };
	unsigned word = point->image->arch->word_size;
	struct code_point entry;
	struct passing described;

	if (point->is_inlined || !has_one_location(variable) ||
	    !point_from_die(file, &point->scope->frame, &point->scope->frame, &entry) ||
	    !variable_is_on_callers_stack(&entry, variable, &described) || described.is_indirect)
		return true;
	if (die_language(variable) == LANGUAGE_RUST) {
		struct shape shape = type_shape(file->arena, place->type);

		return place->type->size <= word ||
		       (shape.is_known && !shape.has_array && shape.scalars.count <= 2);
	}

	struct call_plan plan = call_plan_by_rules(point, &alone);

	if (plan.parameters.count && plan.parameters.items->is_indirect)
		place->node = place_load(maker, place->type->is_user, place->node, word, false);
	return true;
}

/* Go lists a struct's members as pieces, without the padding between them. */
static bool restore_padding(struct arena *arena, struct place *place)
{
	struct shape shape = type_shape(arena, place->type);
	const struct place_piece *last = &place->pieces.items[place->pieces.count - 1];
	struct place_piece *piece = place->pieces.items;

	if (last->bit_offset + last->bit_size == place->type->size * 8)
		return true;
	VEC_EACH(scalar, &shape.scalars) {
		uint64_t filled = 0;

		for (; piece <= last && filled < scalar->size * 8; filled += piece++->bit_size)
			piece->bit_offset = scalar->offset * 8 + filled;
		if (filled != scalar->size * 8)
			return false;
	}
	return shape.is_known && piece > last;
}

bool correct_place(const struct code_point *point, Dwarf_Die *variable, struct node_maker maker,
		   struct place *place)
{
	if (!is_aggregate(place->type))
		return true;
	if (place->kind == PLACE_PIECES && die_language(variable) == LANGUAGE_GO)
		return restore_padding(maker.arena, place);
	if (place->kind == PLACE_MEMORY && dwarf_tag(variable) == DW_TAG_formal_parameter &&
	    die_producer(image_state(point->image)->dwarf, &point->scope->frame)->is_llvm)
		return follow_address(point, variable, maker, place);
	return true;
}
