// SPDX-License-Identifier: GPL-2.0-or-later
/* Takes a type apart into its scalars. */
#include "debuginfo/convention/rules.h"

enum {
	MOST_PARTS = 4096,
	MOST_ELEMENTS = 16, /* no convention puts a longer array in registers */
};

struct flattening {
	struct arena *arena;
	struct shape shape;
	unsigned parts;
	uint64_t stated_alignment;
};

static void add_type(struct flattening *work, const struct ctype *type, uint64_t offset);

static void add_scalar(struct flattening *work, struct scalar scalar, uint64_t alignment)
{
	VEC_PUSH(work->arena, &work->shape.scalars, scalar);
	if (alignment > work->shape.alignment)
		work->shape.alignment = (unsigned)alignment;
}

/* Rust's enumerations with data are not described by members. */
static void read_entry(struct flattening *work, Dwarf_Die *record)
{
	uint64_t alignment = die_number(record, DW_AT_alignment, 0);

	DIE_EACH_CHILD(child, record) {
		work->shape.is_known &= dwarf_tag(&child) != DW_TAG_variant_part;
		if (dwarf_tag(&child) == DW_TAG_member &&
		    die_number(&child, DW_AT_alignment, 0) > alignment)
			alignment = die_number(&child, DW_AT_alignment, 0);
	}
	if (alignment > work->stated_alignment)
		work->stated_alignment = alignment;
}

static void add_record(struct flattening *work, const struct ctype *type, uint64_t offset)
{
	const ctype_member_vec *members = ctype_members(type);

	work->shape.is_known &= members != NULL;
	work->shape.has_union |= type->kind == CTYPE_UNION;
	if (!members)
		return;
	if (ctype_die(type))
		read_entry(work, ctype_die(type));
	VEC_EACH(member, members) {
		uint64_t start = offset + member->bit_offset / 8;

		work->shape.has_base |= member->base_name != NULL;
		if (member->bit_size)
			add_scalar(work,
				   (struct scalar){
					   .offset = start,
					   .size = (member->bit_offset % 8 + member->bit_size + 7) /
						   8 },
				   member->type->size);
		else
			add_type(work, member->type, start);
	}
}

static void add_type(struct flattening *work, const struct ctype *type, uint64_t offset)
{
	struct shape *shape = &work->shape;

	shape->is_known &= ++work->parts <= MOST_PARTS && !type->is_exotic;
	if (!shape->is_known)
		return;
	if (type->kind == CTYPE_ARRAY) {
		shape->has_array = true;
		shape->has_long_array |= type->length > 1;
		for (uint64_t i = 0; i < type->length && i < MOST_ELEMENTS; i++)
			add_type(work, ctype_target(type), offset + i * ctype_target(type)->size);
	} else if (is_aggregate(type)) {
		add_record(work, type, offset);
	} else if (!ctype_is_scalar(type)) {
		shape->is_known = false;
	} else if (type->size) {
		shape->is_misaligned |= offset % type->size != 0;
		add_scalar(work, (struct scalar){ offset, type->size, type->kind == CTYPE_FLOAT },
			   type->size);
	}
}

struct shape type_shape(struct arena *arena, const struct ctype *type)
{
	struct flattening work = { .arena = arena, .shape = { .alignment = 1, .is_known = true } };

	add_type(&work, type, 0);
	work.shape.is_known &= work.stated_alignment <= work.shape.alignment;
	return work.shape;
}
