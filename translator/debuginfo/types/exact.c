// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Writes a type as C that needs no header, and that a compiler takes for the very same type. Two
 * units agree on a struct, union or enum by its name alone, so a stand-in with the right size and
 * alignment does for one. Typedefs count only where they give a nameless type its name.
 */
#include <inttypes.h>

#include "common/text.h"
#include "debuginfo/types/reader.h"

enum {
	MAX_DEPTH = 64
};

struct writer {
	struct arena *arena;
	string_vec *declarations;
	int depth;
};

static const char *write_type(struct writer *writer, const struct ctype *type, bool is_by_value);

static struct type_layer outer_layer(const struct ctype *ctype)
{
	struct type *type = (struct type *)ctype;

	return type->reader ? type->reader->layer(type)
			    : (struct type_layer){ .kind = LAYER_BASIC, .name = type->spelling };
}

static uint64_t alignment_of(const struct ctype *type, int depth)
{
	const ctype_member_vec *members = ctype_members(type);
	uint64_t most = 1;

	if (depth == MAX_DEPTH)
		return 1;
	if (type->kind == CTYPE_ARRAY)
		return alignment_of(ctype_target(type), depth + 1);
	if (!members)
		return type->size ?: 1;
	VEC_EACH(member, members) {
		uint64_t alignment = alignment_of(member->type, depth + 1);

		if (alignment > most && type->size % alignment == 0)
			most = alignment;
	}
	return most;
}

static const char *keyword_of(const struct ctype *type)
{
	return type->kind == CTYPE_ENUM ? "enum" : type->kind == CTYPE_UNION ? "union" : "struct";
}

static const char *stand_in(struct writer *writer, const struct ctype *type, const char *name)
{
	if (type->kind == CTYPE_ENUM)
		return arena_printf(writer->arena, "{ stand_in_for_%s%s }", name,
				    type->size > sizeof(int) ? " = ~0ull" : "");
	return arena_printf(writer->arena,
			    "{ char bytes[%" PRIu64 "] __attribute__((aligned(%" PRIu64 "))); }",
			    type->size, alignment_of(type, 0));
}

static const char *write_tagged(struct writer *writer, const struct ctype *type, const char *tag,
				bool is_by_value)
{
	const char *name = arena_printf(writer->arena, "%s %s", keyword_of(type), tag);
	bool needs_body = is_by_value || type->kind == CTYPE_ENUM;

	if (is_by_value && type->kind != CTYPE_ENUM && ((struct type *)type)->is_declaration)
		return NULL;
	VEC_PUSH(writer->arena, writer->declarations,
		 needs_body
			 ? arena_printf(writer->arena, "%s %s;", name, stand_in(writer, type, tag))
			 : arena_printf(writer->arena, "%s;", name));
	return name;
}

static const char *write_typedef(struct writer *writer, struct type_layer layer, bool is_by_value)
{
	struct type_layer inner = outer_layer(layer.inner);

	if (text_starts_with(layer.name, "__builtin_"))
		return layer.name;
	if (inner.kind != LAYER_TAGGED || inner.name)
		return write_type(writer, layer.inner, is_by_value);
	VEC_PUSH(writer->arena, writer->declarations,
		 arena_printf(writer->arena, "typedef %s %s %s;", keyword_of(layer.inner),
			      stand_in(writer, layer.inner, layer.name), layer.name));
	return layer.name;
}

static const char *write_function(struct writer *writer, struct type_layer layer)
{
	const char *result = write_type(writer, layer.prototype.result, true);
	string_vec parameters = { 0 };

	VEC_EACH(parameter, &layer.prototype.parameters) {
		const char *text = write_type(writer, parameter->type, true);

		if (!text)
			return NULL;
		VEC_PUSH(writer->arena, &parameters, text);
	}
	if (layer.prototype.is_variadic || !parameters.count)
		VEC_PUSH(writer->arena, &parameters, layer.prototype.is_variadic ? "..." : "void");
	return result ? arena_printf(writer->arena, "__typeof__(%s (%s))", result,
				     text_join(writer->arena, &parameters, ", "))
		      : NULL;
}

static const char *write_layer(struct writer *writer, const struct ctype *type, bool is_by_value)
{
	struct type_layer layer = outer_layer(type);
	const char *inner;

	switch (layer.kind) {
	case LAYER_BASIC:
		return layer.name;
	case LAYER_TAGGED:
		return layer.name ? write_tagged(writer, type, layer.name, is_by_value) : NULL;
	case LAYER_TYPEDEF:
		return layer.name ? write_typedef(writer, layer, is_by_value) : NULL;
	case LAYER_QUALIFIER:
		inner = write_type(writer, layer.inner, is_by_value);
		return inner && layer.name ? arena_printf(writer->arena, "%s %s", inner, layer.name)
					   : inner;
	case LAYER_POINTER:
		inner = write_type(writer, layer.inner, false);
		return inner ? arena_printf(writer->arena, "%s *", inner) : NULL;
	case LAYER_ARRAY:
		inner = write_type(writer, layer.inner, true);
		if (inner && !type->length)
			return arena_printf(writer->arena, "__typeof__(%s [])", inner);
		return inner ? arena_printf(writer->arena, "__typeof__(%s [%" PRIu64 "])", inner,
					    type->length)
			     : NULL;
	case LAYER_FUNCTION:
		return write_function(writer, layer);
	default:
		return NULL;
	}
}

static const char *write_type(struct writer *writer, const struct ctype *type, bool is_by_value)
{
	const char *text = NULL;

	if (writer->depth++ < MAX_DEPTH)
		text = write_layer(writer, type, is_by_value);
	writer->depth--;
	return text;
}

const char *ctype_as_c(struct arena *arena, const struct ctype *type, string_vec *declarations)
{
	return write_type(&(struct writer){ .arena = arena, .declarations = declarations }, type,
			  true);
}
