// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * C types, whether they come from DWARF, BTF or the kernel's headers. Details are read when first
 * asked for. Typedefs and qualifiers are seen through, and survive only in the spelling.
 */
#pragma once

#include "common/vec.h"

enum ctype_kind {
	CTYPE_VOID,
	CTYPE_INTEGER,
	CTYPE_ENUM,
	CTYPE_FLOAT,
	CTYPE_POINTER, /* references too */
	CTYPE_ARRAY,
	CTYPE_STRUCT, /* classes too */
	CTYPE_UNION,
	CTYPE_FUNCTION,
};

struct ctype {
	enum ctype_kind kind;
	uint64_t size; /* in bytes; 0 if unknown */
	uint64_t length; /* of an array; 0 if unknown */
	bool is_signed;
	bool is_char;
	bool is_exotic; /* a vector, a complex number or the like, which conventions treat apart */
	bool is_user; /* belongs to a program, so its memory is the process's */
};

struct ctype_member {
	const char *name; /* NULL for an anonymous struct or union, or a base class */
	const struct ctype *type;
	uint64_t bit_offset; /* from the start of the struct, as DW_AT_data_bit_offset counts */
	unsigned bit_size; /* 0 unless a bit-field */
	const char *base_name; /* set for a base class */
	uint64_t
		virtual_slot; /* of a virtual base: its offset is so far before the virtual table */
};

struct ctype_enumerator {
	const char *name;
	int64_t value;
};

typedef VEC(struct ctype_member) ctype_member_vec;
typedef VEC(struct ctype_enumerator) ctype_enumerator_vec;

/* For a value whose width is all that is known. */
const struct ctype *ctype_integer(struct arena *arena, unsigned size, bool is_signed, bool is_user);

/* A program's `float` or `double`. */
const struct ctype *ctype_float(struct arena *arena, unsigned size);

/* As -L shows it: "struct file*", "size_t", "char const*". */
const char *ctype_spelling(const struct ctype *type);

/*
 * As C that stands alone, after the `declarations` that it adds, and may be followed by a name.
 * Qualifiers are kept. NULL if C has no way to name the type.
 */
const char *ctype_as_c(struct arena *arena, const struct ctype *type, string_vec *declarations);

/* What a pointer points at, or an array holds. A mere declaration is completed if possible. */
const struct ctype *ctype_target(const struct ctype *type);
const struct ctype *ctype_pointer_to(const struct ctype *type);

/* The definition of a struct, union or enum that is only declared, if one is found; else itself. */
const struct ctype *ctype_definition(const struct ctype *type);

/* Direct members only. NULL if the type is only declared. */
const ctype_member_vec *ctype_members(const struct ctype *type);
bool ctype_has_static(const struct ctype *type, const char *name);
const ctype_enumerator_vec *ctype_enumerators(const struct ctype *type);
