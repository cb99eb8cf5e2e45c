// SPDX-License-Identifier: GPL-2.0-or-later
/* What the sources of types have in common, behind struct ctype. */
#pragma once

#include "debuginfo/dwarf/name_index.h"

struct type;

struct parameter {
	const char *name; /* or NULL */
	const struct ctype *type;
};

typedef VEC(struct parameter) parameter_vec;

struct prototype {
	const struct ctype *result;
	parameter_vec parameters;
	/* Go names its results. If there are several, `result` is a struct of them. */
	parameter_vec results;
	bool is_variadic;
	bool promotes; /* it is defined in the old style of C, without a prototype */
};

/* The outermost step in the making of a type, as it was named. */
struct type_layer {
	enum {
		LAYER_UNKNOWN,
		LAYER_BASIC,
		LAYER_TAGGED, /* a struct, union or enum */
		LAYER_TYPEDEF,
		LAYER_QUALIFIER, /* without a name, an annotation that is no part of the type */
		LAYER_POINTER,
		LAYER_ARRAY,
		LAYER_FUNCTION,
	} kind;
	const char *name;
	const struct ctype *inner;
	struct prototype prototype;
};

struct type_reader {
	const char *(*spelling)(struct type *type);
	const struct ctype *(*target)(struct type *type); /* not completed */
	void (*members)(struct type *type);
	void (*enumerators)(struct type *type);
	struct type_layer (*layer)(struct type *type);
};

struct type {
	struct ctype ctype;
	const struct type_reader *reader; /* NULL if all that there is to know is here */
	struct arena *arena;
	struct image_state *image;

	/* Of a struct, union or enum. */
	const char *tag; /* if it is only declared, with "::" and its namespaces before it */
	bool is_declaration;

	/* Read on demand. */
	const char *spelling;
	const struct ctype *target, *pointer, *definition;
	ctype_member_vec members, statics;
	ctype_enumerator_vec enumerators;
	bool read_members, read_enumerators;

	/* The reader's own: as it was named, and without typedefs and qualifiers. */
	union {
		struct {
			Dwarf_Die named, bare;
			unsigned dimension;
		} dwarf;
		struct {
			uint32_t named, bare;
		} btf;
	};
};

struct type *type_new(struct image_state *image, const struct type_reader *reader);
const struct ctype *type_void(struct image_state *image);

/* "struct file", or "struct {...}" without a tag. */
const char *type_tag_spelling(struct arena *arena, const char *keyword, const char *tag);

enum type_source {
	TYPES_FROM_DWARF,
	TYPES_FROM_BTF,
	TYPES_FROM_HEADERS
};

/* Says, once and under -v, where an image's types come from. */
void types_tell_source(struct image_state *image, enum type_source source, const char *path);

/* The definition of a struct, union or enum that `image` only declares; or NULL. */
const struct ctype *types_complete(struct image_state *image, enum name_kind kind, const char *tag);

/* dwarf.c. `die` is what has a DW_AT_type; without one the type is void. */
const struct ctype *dwarf_type_of(struct dwarf_file *file, Dwarf_Die *die);
const struct ctype *dwarf_type_at(struct dwarf_file *file, Dwarf_Die *type);
void dwarf_prototype(struct dwarf_file *file, Dwarf_Die *function, struct prototype *prototype);

/* classes.c. How C++ passes a class; everything of C's goes by value. */
enum class_passing {
	CLASS_BY_VALUE,
	CLASS_BY_REFERENCE, /* it cannot be copied as bytes, so the caller passes a pointer */
	CLASS_UNKNOWN,
};

enum class_passing ctype_class_passing(const struct ctype *type);

/* The entry of a type that comes from DWARF, without typedefs and qualifiers; else NULL. */
Dwarf_Die *ctype_die(const struct ctype *type);

/* A struct with these members, one after another. */
const struct ctype *ctype_tuple(struct image_state *image, const parameter_vec *members);

/* btf.c. For a module these see its own BTF alone. NAME_ENUMERATOR gives the enumeration. */
bool image_has_btf(struct image_state *image);
const struct ctype *btf_type_named(struct image_state *image, enum name_kind kind,
				   const char *name);
bool btf_prototype(struct image_state *image, const char *function, struct prototype *prototype);

/* headers.c. Each is an object file that holds nothing but DWARF; NULL after an error. */
struct image_state *headers_compile(struct debuginfo *debuginfo, struct diag *diag,
				    const char *c_text, bool for_kernel);
struct image_state *headers_default(struct debuginfo *debuginfo);
struct image_state *headers_named(struct debuginfo *debuginfo, struct diag *diag,
				  const char *specification);

/* search.c: the enumerator of this name in the unit of a code point. */
bool unit_enumerator(const struct code_point *point, const char *name, int64_t *value);
