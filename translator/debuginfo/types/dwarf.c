// SPDX-License-Identifier: GPL-2.0-or-later
/* Types from DWARF. */
#include <inttypes.h>

#include "common/buffer.h"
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

/* False for a virtual base, whose place is known only at run time. */
static bool member_byte_offset(Dwarf_Die *member, uint64_t *offset)
{
	Dwarf_Attribute attribute;
	Dwarf_Op *ops;
	size_t count;

	*offset = 0;
	if (!dwarf_attr(member, DW_AT_data_member_location, &attribute))
		return true;

	/* libdw presents a constant as this expression too. */
	if (dwarf_getlocation(&attribute, &ops, &count) == 0) {
		*offset = count ? ops[0].number : 0;
		return count == 1 && ops[0].atom == DW_OP_plus_uconst;
	}
	return dwarf_formudata(&attribute, offset) == 0;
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
		uint64_t offset;

		if ((tag != DW_TAG_member && tag != DW_TAG_inheritance) ||
		    dwarf_hasattr(&child, DW_AT_declaration) ||
		    !member_byte_offset(&child, &offset))
			continue;

		struct ctype_member member = {
			.name = dwarf_diename(&child),
			.type = dwarf_type_of(type->image->dwarf, &child),
			.bit_size = (unsigned)die_number(&child, DW_AT_bit_size, 0),
		};

		member.bit_offset = offset * 8 + bit_field_offset(type, &child, &member);
		if (member.bit_size <= 8 * sizeof(uint64_t))
			VEC_PUSH(type->arena, &type->members, member);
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
	DIE_EACH_CHILD(child, &type->dwarf.named)
		layer.is_variadic |= dwarf_tag(&child) == DW_TAG_unspecified_parameters;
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
	case DW_TAG_ptr_to_member_type:
		ctype->kind = CTYPE_POINTER;
		ctype->size = type->image->image.arch->word_size;
		return;
	case DW_TAG_array_type:
		describe_array(type);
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

void dwarf_prototype(struct dwarf_file *file, Dwarf_Die *function, struct prototype *prototype)
{
	Dwarf_Die origin = die_origin(function);

	*prototype = (struct prototype){ .result = dwarf_type_of(file, function) };
	DIE_EACH_CHILD(child, &origin)
		if (dwarf_tag(&child) == DW_TAG_formal_parameter)
			VEC_PUSH(file->arena, &prototype->parameters,
				 (struct parameter){ dwarf_diename(&child),
						     dwarf_type_of(file, &child) });
}
