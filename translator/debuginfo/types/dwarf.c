// SPDX-License-Identifier: GPL-2.0-or-later
/* Types from DWARF. */
#include <inttypes.h>

#include "common/buffer.h"
#include "common/text.h"
#include "debuginfo/dwarf/producer.h"
#include "debuginfo/dwarf/qualified.h"
#include "debuginfo/types/reader.h"

static const struct type_reader reader;

/* Sees through typedefs and qualifiers, of which libdw gives up after 64 at a time. */
static bool peel(Dwarf_Die *type, Dwarf_Die *bare)
{
	enum {
		MOST_ATTEMPTS = 1000
	};
	int status = dwarf_peel_type(type, bare);

	for (int attempts = 1; status < 0 && attempts < MOST_ATTEMPTS; attempts++)
		status = dwarf_peel_type(bare, bare);
	return status == 0;
}

static const char *spelling_below(struct type *type)
{
	return ctype_spelling(dwarf_type_of(type->image->dwarf, &type->dwarf.named));
}

static bool subrange_at(Dwarf_Die *array, unsigned dimension, Dwarf_Die *found)
{
	DIE_EACH_CHILD(child, array) {
		if (dwarf_tag(&child) == DW_TAG_subrange_type && dimension-- == 0) {
			*found = child;
			return true;
		}
	}
	return false;
}

static uint64_t subrange_length(Dwarf_Die *subrange)
{
	return die_number(subrange, DW_AT_count,
			  die_number(subrange, DW_AT_upper_bound, UINT64_MAX) + 1);
}

static const char *array_spelling(struct type *type)
{
	struct buffer out = { .arena = type->arena };
	Dwarf_Die subrange;

	buffer_add_text(&out, spelling_below(type));
	for (unsigned i = type->dwarf.dimension; subrange_at(&type->dwarf.named, i, &subrange); i++)
		buffer_add_text(&out, "[]");
	return buffer_text(&out);
}

static const char *read_spelling(struct type *type)
{
	const char *name = dwarf_diename(&type->dwarf.named);
	struct arena *arena = type->arena;

	switch (dwarf_tag(&type->dwarf.named)) {
	case DW_TAG_structure_type:
		return type_tag_spelling(arena, "struct", name);
	case DW_TAG_class_type:
		return type_tag_spelling(arena, "class", name);
	case DW_TAG_union_type:
		return type_tag_spelling(arena, "union", name);
	case DW_TAG_enumeration_type:
		return type_tag_spelling(arena, "enum", name);
	case DW_TAG_pointer_type:
		return arena_printf(arena, "%s*", spelling_below(type));
	case DW_TAG_reference_type:
		return arena_printf(arena, "%s&", spelling_below(type));
	case DW_TAG_rvalue_reference_type:
		return arena_printf(arena, "%s&&", spelling_below(type));
	case DW_TAG_const_type:
		return arena_printf(arena, "%s const", spelling_below(type));
	case DW_TAG_volatile_type:
		return arena_printf(arena, "%s volatile", spelling_below(type));
	case DW_TAG_array_type:
		return array_spelling(type);
	case DW_TAG_subroutine_type:
		return arena_printf(arena, "%s()", spelling_below(type));
	}
	return name ?: spelling_below(type);
}

static void describe_array(struct type *type)
{
	Dwarf_Die *array = &type->dwarf.bare, element, subrange;
	Dwarf_Word size = 0;

	type->ctype.kind = CTYPE_ARRAY;
	if (!die_reference(array, DW_AT_type, &element) || !peel(&element, &element) ||
	    dwarf_aggregate_size(&element, &size) != 0)
		size = 0;
	for (unsigned i = type->dwarf.dimension; subrange_at(array, i, &subrange); i++) {
		if (i == type->dwarf.dimension)
			type->ctype.length = subrange_length(&subrange);
		size *= subrange_length(&subrange);
	}
	type->ctype.size = size;
}

/* One entry describes all the dimensions of an array. */
static const struct ctype *read_target(struct type *type)
{
	Dwarf_Die subrange;

	if (type->ctype.kind != CTYPE_ARRAY ||
	    !subrange_at(&type->dwarf.bare, type->dwarf.dimension + 1, &subrange))
		return dwarf_type_of(type->image->dwarf, &type->dwarf.bare);

	struct type *row = type_new(type->image, &reader);

	row->dwarf.named = row->dwarf.bare = type->dwarf.bare;
	row->dwarf.dimension = type->dwarf.dimension + 1;
	describe_array(row);
	return &row->ctype;
}

/*
 * A virtual base is found through the virtual table:
 * dup, deref, a constant, minus, deref, plus.
 */
static uint64_t virtual_slot_of(const Dwarf_Op *ops, size_t count)
{
	if (count != 6 || ops[0].atom != DW_OP_dup || ops[1].atom != DW_OP_deref ||
	    ops[3].atom != DW_OP_minus || ops[4].atom != DW_OP_deref || ops[5].atom != DW_OP_plus)
		return 0;
	if (ops[2].atom >= DW_OP_lit0 && ops[2].atom <= DW_OP_lit31)
		return ops[2].atom - DW_OP_lit0;
	return ops[2].atom >= DW_OP_const1u && ops[2].atom <= DW_OP_consts ? ops[2].number : 0;
}

static bool locate_member(Dwarf_Die *die, struct ctype_member *member)
{
	Dwarf_Attribute attribute;
	Dwarf_Word offset = 0;
	Dwarf_Op *ops;
	size_t count;

	if (!dwarf_attr(die, DW_AT_data_member_location, &attribute))
		return true;

	/* libdw presents a constant as an expression too. */
	if (dwarf_getlocation(&attribute, &ops, &count) != 0) {
		if (dwarf_formudata(&attribute, &offset) != 0)
			return false;
	} else if (count == 1 && ops[0].atom == DW_OP_plus_uconst) {
		offset = ops[0].number;
	} else if (!(member->virtual_slot = virtual_slot_of(ops, count))) {
		return false;
	}
	member->bit_offset = offset * 8;
	return true;
}

/* Before DWARF 4, and in GCC until 5, bits count from the top of a unit of storage. */
static uint64_t bit_field_offset(struct type *type, Dwarf_Die *die,
				 const struct ctype_member *member)
{
	Dwarf_Attribute attribute;
	Dwarf_Word from_top;

	if (!dwarf_attr(die, DW_AT_bit_offset, &attribute) ||
	    dwarf_formudata(&attribute, &from_top) != 0)
		return die_number(die, DW_AT_data_bit_offset, 0);
	if (type->image->image.arch->is_big_endian)
		return from_top;
	return die_number(die, DW_AT_byte_size, member->type->size) * 8 - from_top -
	       member->bit_size;
}

static void read_members(struct type *type)
{
	DIE_EACH_CHILD(child, &type->dwarf.bare) {
		int tag = dwarf_tag(&child);

		if (tag != DW_TAG_member && tag != DW_TAG_inheritance && tag != DW_TAG_variable)
			continue;

		struct ctype_member member = {
			.name = dwarf_diename(&child),
			.type = dwarf_type_of(type->image->dwarf, &child),
			.bit_size = (unsigned)die_number(&child, DW_AT_bit_size, 0),
		};
		bool is_static = tag == DW_TAG_variable || dwarf_hasattr(&child, DW_AT_declaration);

		if (!locate_member(&child, &member) || member.bit_size > 8 * sizeof(uint64_t))
			continue;
		member.bit_offset += bit_field_offset(type, &child, &member);
		if (tag == DW_TAG_inheritance)
			member.base_name =
				dwarf_diename(&((struct type *)member.type)->dwarf.bare) ?: "";
		VEC_PUSH(type->arena, is_static ? &type->statics : &type->members, member);
	}
}

static void read_enumerators(struct type *type)
{
	DIE_EACH_CHILD(child, &type->dwarf.bare) {
		const char *name = dwarf_diename(&child);

		/* Negative values come as DW_FORM_sdata, which this reads with their sign. */
		if (name)
			VEC_PUSH(type->arena, &type->enumerators,
				 (struct ctype_enumerator){
					 name, (int64_t)die_number(&child, DW_AT_const_value, 0) });
	}
}

static struct type_layer function_layer(struct type *type)
{
	struct type_layer layer = { .kind = LAYER_FUNCTION };

	dwarf_prototype(type->image->dwarf, &type->dwarf.named, &layer.prototype);
	return layer;
}

static struct type_layer read_layer(struct type *type)
{
	const char *name = dwarf_diename(&type->dwarf.named);
	const struct ctype *inner = dwarf_type_of(type->image->dwarf, &type->dwarf.named);

	switch (dwarf_tag(&type->dwarf.named)) {
	case DW_TAG_base_type:
		return (struct type_layer){ .kind = LAYER_BASIC, .name = name };
	case DW_TAG_structure_type:
	case DW_TAG_union_type:
	case DW_TAG_enumeration_type:
		return (struct type_layer){ .kind = LAYER_TAGGED, .name = name };
	case DW_TAG_typedef:
		return (struct type_layer){ .kind = LAYER_TYPEDEF, .name = name, .inner = inner };
	case DW_TAG_const_type:
		return (struct type_layer){ .kind = LAYER_QUALIFIER,
					    .name = "const",
					    .inner = inner };
	case DW_TAG_volatile_type:
		return (struct type_layer){ .kind = LAYER_QUALIFIER,
					    .name = "volatile",
					    .inner = inner };
	case DW_TAG_restrict_type:
		return (struct type_layer){ .kind = LAYER_QUALIFIER,
					    .name = "restrict",
					    .inner = inner };
	case DW_TAG_pointer_type:
		return (struct type_layer){ .kind = LAYER_POINTER, .inner = inner };
	case DW_TAG_array_type:
		return (struct type_layer){ .kind = LAYER_ARRAY, .inner = read_target(type) };
	case DW_TAG_subroutine_type:
		return function_layer(type);
	}
	return (struct type_layer){ .kind = LAYER_UNKNOWN };
}

static const struct type_reader reader = { read_spelling, read_target, read_members,
					   read_enumerators, read_layer };

static void describe_encoding(struct ctype *ctype, uint64_t encoding)
{
	ctype->is_signed = encoding == DW_ATE_signed || encoding == DW_ATE_signed_char;
	ctype->is_char = encoding == DW_ATE_signed_char || encoding == DW_ATE_unsigned_char;
	if (encoding == DW_ATE_float || encoding == DW_ATE_complex_float ||
	    encoding == DW_ATE_decimal_float)
		ctype->kind = CTYPE_FLOAT;
	ctype->is_exotic =
		ctype->size > sizeof(uint64_t) ||
		(ctype->kind == CTYPE_FLOAT && (encoding != DW_ATE_float || ctype->size < 4));
}

/* A pointer to a member function is two words: the function, and an adjustment of `this`. */
static void describe_member_pointer(struct type *type)
{
	Dwarf_Die target;

	type->ctype.kind = CTYPE_POINTER;
	type->ctype.is_exotic = die_reference(&type->dwarf.bare, DW_AT_type, &target) &&
				dwarf_tag(&target) == DW_TAG_subroutine_type;
	type->ctype.size = type->image->image.arch->word_size << type->ctype.is_exotic;
}

static uint64_t enum_encoding(Dwarf_Die *die)
{
	Dwarf_Die base;

	if (die_reference(die, DW_AT_type, &base) && peel(&base, &base))
		return die_number(&base, DW_AT_encoding, DW_ATE_signed);
	return die_number(die, DW_AT_encoding, DW_ATE_signed);
}

static void describe(struct type *type)
{
	Dwarf_Die *bare = &type->dwarf.bare;
	struct ctype *ctype = &type->ctype;
	int tag = dwarf_tag(bare);

	ctype->size = die_number(bare, DW_AT_byte_size, 0);
	switch (tag) {
	case DW_TAG_base_type:
		ctype->kind = CTYPE_INTEGER;
		describe_encoding(ctype, die_number(bare, DW_AT_encoding, 0));
		return;
	case DW_TAG_pointer_type:
	case DW_TAG_reference_type:
	case DW_TAG_rvalue_reference_type:
		ctype->kind = CTYPE_POINTER;
		ctype->size = type->image->image.arch->word_size;
		return;
	case DW_TAG_ptr_to_member_type:
		describe_member_pointer(type);
		return;
	case DW_TAG_unspecified_type: /* such as a result that is `auto` */
		ctype->is_exotic = true;
		return;
	case DW_TAG_array_type:
		describe_array(type);
		ctype->is_exotic = die_flag(bare, DW_AT_GNU_vector);
		return;
	case DW_TAG_subroutine_type:
		ctype->kind = CTYPE_FUNCTION;
		return;
	case DW_TAG_enumeration_type:
		ctype->kind = CTYPE_ENUM;
		describe_encoding(ctype, enum_encoding(bare));
		ctype->is_char = false;
		break;
	case DW_TAG_structure_type:
	case DW_TAG_class_type:
	case DW_TAG_union_type:
		ctype->kind = tag == DW_TAG_union_type ? CTYPE_UNION : CTYPE_STRUCT;
		break;
	default:
		return;
	}
	type->tag = dwarf_diename(bare);
	type->is_declaration = dwarf_hasattr(bare, DW_AT_declaration);
	if (type->tag && type->is_declaration && die_may_have_scopes(bare))
		type->tag =
			arena_printf(type->arena, "::%s", die_qualified_name(type->arena, bare));
}

Dwarf_Die *ctype_die(const struct ctype *ctype)
{
	struct type *type = (struct type *)ctype_definition(ctype);

	return type->reader == &reader ? &type->dwarf.bare : NULL;
}

const struct ctype *dwarf_type_at(struct dwarf_file *file, Dwarf_Die *die)
{
	struct type *type = number_map_get(&file->types, (uintptr_t)die->addr);
	Dwarf_Die in_type_unit;

	if (type)
		return &type->ctype;
	type = type_new(file->image, &reader);
	type->dwarf.named =
		die_reference(die, DW_AT_signature, &in_type_unit) ? in_type_unit : *die;
	if (peel(die, &type->dwarf.bare)) {
		if (die_reference(&type->dwarf.bare, DW_AT_signature, &in_type_unit))
			type->dwarf.bare = in_type_unit;
		describe(type);
	}
	number_map_put(file->arena, &file->types, (uintptr_t)die->addr, type);
	return &type->ctype;
}

const struct ctype *dwarf_type_of(struct dwarf_file *file, Dwarf_Die *die)
{
	Dwarf_Die type;

	return die_reference(die, DW_AT_type, &type) ? dwarf_type_at(file, &type)
						     : type_void(file->image);
}

/* GCC describes a constructor once, with parameters that only some of its versions take. */
static bool is_left_out(Dwarf_Die *parameter, Dwarf_Die *function)
{
	if (!die_flag(parameter, DW_AT_artificial) ||
	    !text_starts_with(dwarf_diename(parameter) ?: "", "__"))
		return false;
	DIE_EACH_CHILD(child, function)
		if (child.addr == parameter->addr || die_origin(&child).addr == parameter->addr)
			return false;
	return true;
}

static void add_parameter(struct dwarf_file *file, Dwarf_Die *die, struct prototype *prototype)
{
	struct parameter parameter = { dwarf_diename(die), dwarf_type_of(file, die) };

	VEC_PUSH(file->arena, die_is_go_result(die) ? &prototype->results : &prototype->parameters,
		 parameter);
}

/* Go calls a result that has no name "~r0". */
static const struct ctype *go_result(struct dwarf_file *file, parameter_vec *results)
{
	VEC_EACH(result, results)
		result->name += result->name && *result->name == '~';
	return results->count == 1 ? results->items->type : ctype_tuple(file->image, results);
}

void dwarf_prototype(struct dwarf_file *file, Dwarf_Die *function, struct prototype *prototype)
{
	Dwarf_Die origin = die_origin(function);

	/* Go's abstract entries leave out what has no name. */
	if (die_language(function) == LANGUAGE_GO && dwarf_tag(function) == DW_TAG_subprogram)
		origin = *function;
	*prototype = (struct prototype){ .result = dwarf_type_of(file, function) };
	prototype->promotes =
		die_language(function) == LANGUAGE_C && !die_flag(function, DW_AT_prototyped);
	DIE_EACH_CHILD(child, &origin) {
		int tag = dwarf_tag(&child);

		prototype->is_variadic |= tag == DW_TAG_unspecified_parameters;
		if (tag == DW_TAG_formal_parameter && !is_left_out(&child, function))
			add_parameter(file, &child, prototype);
		if (tag == DW_TAG_GNU_formal_parameter_pack)
			DIE_EACH_CHILD(packed, &child)
				add_parameter(file, &packed, prototype);
	}
	if (prototype->results.count)
		prototype->result = go_result(file, &prototype->results);
}
