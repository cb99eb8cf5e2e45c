// SPDX-License-Identifier: GPL-2.0-or-later
/* The type interface: asks a type's reader for each detail once, and completes declarations. */
#include "common/text.h"
#include "debuginfo/types/reader.h"

/* Pointers, arrays, qualifiers and function types that one spelling shows. */
enum {
	MAX_SPELLING_DEPTH = 1000
};

static struct type *type_of(const struct ctype *ctype)
{
	return (struct type *)ctype;
}

struct type *type_new(struct image_state *image, const struct type_reader *reader)
{
	struct type *type = ARENA_NEW(image->arena, struct type);

	type->ctype.is_user = image->image.kind == IMAGE_USER;
	type->reader = reader;
	type->arena = image->arena;
	type->image = image;
	return type;
}

const struct ctype *type_void(struct image_state *image)
{
	struct type *type = type_new(image, NULL);

	type->spelling = "void";
	return &type->ctype;
}

const char *type_tag_spelling(struct arena *arena, const char *keyword, const char *tag)
{
	return arena_printf(arena, "%s %s", keyword, tag && *tag ? tag : "{...}");
}

const struct ctype *ctype_integer(struct arena *arena, unsigned size, bool is_signed, bool is_user)
{
	struct type *type = ARENA_NEW(arena, struct type);

	type->ctype = (struct ctype){
		.kind = CTYPE_INTEGER, .size = size, .is_signed = is_signed, .is_user = is_user
	};
	type->arena = arena;
	type->spelling = "long";
	return &type->ctype;
}

const struct ctype *ctype_float(struct arena *arena, unsigned size)
{
	struct type *type = type_of(ctype_integer(arena, size, false, true));

	type->ctype.kind = CTYPE_FLOAT;
	type->spelling = size == sizeof(float) ? "float" : "double";
	return &type->ctype;
}

const struct ctype *ctype_tuple(struct image_state *image, const parameter_vec *members)
{
	struct type *type = type_new(image, NULL);

	type->ctype.kind = CTYPE_STRUCT;
	type->spelling = "struct {...}";
	type->read_members = true;
	VEC_EACH(member, members) {
		VEC_PUSH(type->arena, &type->members,
			 (struct ctype_member){ .name = member->name,
						.type = member->type,
						.bit_offset = type->ctype.size * 8 });
		type->ctype.size += (member->type->size + 7) / 8 * 8;
	}
	return &type->ctype;
}

const char *ctype_spelling(const struct ctype *ctype)
{
	struct type *type = type_of(ctype);

	if (type->spelling)
		return type->spelling;
	if (type->image->spelling_depth == MAX_SPELLING_DEPTH)
		return "...";
	type->spelling = "?"; /* what a type that contains itself, in a damaged file, sees */
	type->image->spelling_depth++;
	type->spelling = type->reader->spelling(type);
	type->image->spelling_depth--;
	return type->spelling;
}

static struct type *completed(const struct ctype *ctype)
{
	struct type *type = type_of(ctype);

	if (!type->is_declaration || !type->tag)
		return type;
	if (!type->definition) {
		enum name_kind kind = ctype->kind == CTYPE_STRUCT  ? NAME_STRUCT
				      : ctype->kind == CTYPE_UNION ? NAME_UNION
								   : NAME_ENUM;

		type->definition = types_complete(type->image, kind, type->tag) ?: ctype;
	}
	return type_of(type->definition);
}

const struct ctype *ctype_definition(const struct ctype *ctype)
{
	return &completed(ctype)->ctype;
}

const struct ctype *ctype_target(const struct ctype *ctype)
{
	struct type *type = type_of(ctype);

	if (ctype->kind != CTYPE_POINTER && ctype->kind != CTYPE_ARRAY)
		return NULL;
	if (!type->target)
		type->target = type->reader->target(type);
	return &completed(type->target)->ctype;
}

const struct ctype *ctype_pointer_to(const struct ctype *ctype)
{
	struct type *type = type_of(ctype);

	if (!type->pointer) {
		struct type *pointer = ARENA_NEW(type->arena, struct type);

		pointer->ctype = (struct ctype){
			.kind = CTYPE_POINTER,
			.size = type->image ? type->image->image.arch->word_size : sizeof(uint64_t),
			.is_user = ctype->is_user,
		};
		pointer->arena = type->arena;
		pointer->image = type->image;
		pointer->spelling = arena_printf(type->arena, "%s*", ctype_spelling(ctype));
		pointer->target = ctype;
		type->pointer = &pointer->ctype;
	}
	return type->pointer;
}

const ctype_member_vec *ctype_members(const struct ctype *ctype)
{
	if (ctype->kind != CTYPE_STRUCT && ctype->kind != CTYPE_UNION)
		return NULL;

	struct type *type = completed(ctype);

	if (type->is_declaration)
		return NULL;
	if (!type->read_members)
		type->reader->members(type);
	type->read_members = true;
	return &type->members;
}

bool ctype_has_static(const struct ctype *ctype, const char *name)
{
	if (ctype_members(ctype))
		VEC_EACH(member, &completed(ctype)->statics)
			if (text_equal(member->name ?: "", name))
				return true;
	return false;
}

const ctype_enumerator_vec *ctype_enumerators(const struct ctype *ctype)
{
	if (ctype->kind != CTYPE_ENUM)
		return NULL;

	struct type *type = completed(ctype);

	if (type->is_declaration)
		return NULL;
	if (!type->read_enumerators)
		type->reader->enumerators(type);
	type->read_enumerators = true;
	return &type->enumerators;
}
