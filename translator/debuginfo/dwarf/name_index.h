// SPDX-License-Identifier: GPL-2.0-or-later
/* What an image's DWARF defines, by name. A large image's index is built once, and cached. */
#pragma once

#include "debuginfo/dwarf/file.h"

enum name_kind {
	NAME_FUNCTION, /* each unit with its code, inlined or not */
	NAME_FILE, /* each unit with code from functions of that source file */
	NAME_VARIABLE, /* each definition */
	NAME_STRUCT, /* these lead to the first definition in each namespace */
	NAME_UNION,
	NAME_ENUM,
	NAME_TYPEDEF, /* base types too */
	NAME_ENUMERATOR, /* leads to its enumeration */
	NAME_KINDS,
};

typedef VEC(Dwarf_Off) die_offset_vec;

/* Adds the offsets for every name that matches. */
void name_index_match(struct dwarf_file *file, enum name_kind kind, const char *pattern,
		      die_offset_vec *offsets);

/* The `number`th entry, from 0, with exactly this name. */
bool name_index_find(struct dwarf_file *file, enum name_kind kind, const char *name, size_t number,
		     Dwarf_Die *die);

/* NAME_KINDS for a tag that does not define a type. */
enum name_kind name_kind_of_type(int tag);
