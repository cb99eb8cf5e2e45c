// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * An image's DWARF, and small questions about its entries. A `pc` is an address as the DWARF gives
 * it; in a module, that is within a layout that exists only here.
 */
#pragma once

#include <dwarf.h>
#include <elfutils/libdw.h>

#include "debuginfo/image_state.h"

struct placed_section {
	const char *name;
	Dwarf_Addr start, size;
	bool is_code;
};

struct unit_range {
	Dwarf_Addr start, end;
	Dwarf_Off unit; /* of its header */
};

struct dwarf_file {
	struct image_state *image;
	struct arena *arena;
	struct elf_file *file;
	Dwarf *dwarf;
	Dwarf *shared; /* what dwz moved to another file, or NULL */
	VEC(struct placed_section) sections;
	Dwarf_Off units_seen_up_to;
	VEC(struct unit_range) unit_ranges; /* by address */
	bool read_unit_ranges;
	Dwarf_CFI *eh_frame;
	struct name_index *indexes[2];
	struct map unit_definitions; /* by unit: where its functions start in the source */
	struct map paths; /* each source path once */
	struct map types; /* by DIE */
	struct map unit_paths; /* by the line table's own string */
	struct map producers; /* by unit */
	struct split_units *split; /* NULL until a unit is found to be split */
};

/* Where a code point is. */
struct dwarf_scope {
	Dwarf_Die function; /* a subprogram, or an inlined copy of one */
	Dwarf_Die frame; /* the subprogram whose code this is */
	Dwarf_Addr pc;
	unsigned view; /* which of the moments at that address; see views.h */
};

/* NULL if the image has none. */
struct dwarf_file *image_dwarf(struct image_state *image);

/* False for code or data that the linker threw away. */
bool dwarf_file_address(const struct dwarf_file *file, Dwarf_Addr pc,
			struct image_address *address);
bool dwarf_file_pc(const struct dwarf_file *file, struct image_address address, Dwarf_Addr *pc);
bool dwarf_file_is_code(const struct dwarf_file *file, Dwarf_Addr pc);

/* The offset of the compilation unit that covers `pc`. */
bool dwarf_file_unit_at(struct dwarf_file *file, Dwarf_Addr pc, Dwarf_Off *unit);
bool dwarf_file_die(struct dwarf_file *file, Dwarf_Off offset, Dwarf_Die *die);

/*
 * split.c. The entry of the unit at an offset, or for a skeleton the one in its .dwo or .dwp file.
 * If that is missing there is a warning, and the skeleton stays.
 */
bool dwarf_file_unit(struct dwarf_file *file, Dwarf_Off offset, Dwarf_Die *unit);
bool unit_is_skeleton(Dwarf_Die *unit);

/* The unwinding rules at `pc`, to be freed; NULL if there are none. */
Dwarf_Frame *dwarf_file_frame(struct dwarf_file *file, Dwarf_Addr pc);

/* A frame's address as a register plus a number. */
struct frame_rule {
	int number;
	int64_t offset;
};

/* False if no table covers `pc`, or its rule is of another form. */
bool frame_rule_at(struct dwarf_file *file, Dwarf_Addr pc, struct frame_rule *rule);

#define DIE_EACH_CHILD(child, parent)                                                           \
	for (Dwarf_Die child, *child##_more = dwarf_child(parent, &child) == 0 ? &child : NULL; \
	     child##_more; child##_more = dwarf_siblingof(&child, &child) == 0 ? &child : NULL)

/* Goes over the entries below one, parents first and to any depth. */
struct die_walk {
	struct arena *arena;
	Dwarf_Die die;
	bool enters; /* set it to go on with the children of `die` */
	VEC(Dwarf_Die) parents;
};

/* A walk needs only its arena before this, and can be started again. */
void die_walk_start(struct die_walk *walk, Dwarf_Die *top);
bool die_walk_next(struct die_walk *walk);

/* Bounds namespaces within namespaces, and chains of references that a damaged file may close. */
enum {
	DIE_MAX_DEPTH = 200
};

/* These look through abstract origins and specifications. */
bool die_reference(Dwarf_Die *die, unsigned attribute, Dwarf_Die *target);
uint64_t die_number(Dwarf_Die *die, unsigned attribute, uint64_t otherwise);
bool die_flag(Dwarf_Die *die, unsigned attribute);

/* An attribute that is a location, in a form that libdw accepts; or NULL. */
Dwarf_Attribute *die_location(Dwarf_Die *die, unsigned name, Dwarf_Attribute *attribute);

/* The source file that an attribute names, as the line table spells it; or NULL. */
const char *die_file_of(Dwarf_Die *die, unsigned attribute);

static inline const char *die_file(Dwarf_Die *die)
{
	return die_file_of(die, DW_AT_decl_file);
}

/* The same with the compilation's directory before it, and without "./". */
const char *dwarf_file_path(struct dwarf_file *file, Dwarf_Die *die, const char *name);
const char *source_path(struct arena *arena, Dwarf_Die *die, const char *name);
bool source_path_matches(const char *pattern, const char *path);

/* Where a function, or an inlined copy, starts. False if it has no code. */
bool die_entry(Dwarf_Die *die, Dwarf_Addr *pc);

/* The entry that a concrete one is an instance of; itself if there is none. */
Dwarf_Die die_origin(Dwarf_Die *die);

/* A variable with a place or a value. Before DWARF 5, a class's constants count as members. */
bool die_defines_variable(Dwarf_Die *die);

/* Namespaces and classes, whose children count as being at the top level. */
bool die_is_container(Dwarf_Die *die, int tag);

/* Visits the top level of a unit, and of those that it imports, until `visit` returns true. */
bool unit_search(Dwarf_Die *unit, bool (*visit)(Dwarf_Die *die, void *data), void *data);
