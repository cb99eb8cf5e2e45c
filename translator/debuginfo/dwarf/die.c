// SPDX-License-Identifier: GPL-2.0-or-later
/* Small questions about DWARF entries and the source files that they name. */
#include "common/text.h"
#include "debuginfo/dwarf/qualified.h"

bool die_reference(Dwarf_Die *die, unsigned attribute, Dwarf_Die *target)
{
	Dwarf_Attribute found;

	return dwarf_attr_integrate(die, attribute, &found) && dwarf_formref_die(&found, target);
}

uint64_t die_number(Dwarf_Die *die, unsigned attribute, uint64_t otherwise)
{
	Dwarf_Attribute found;
	Dwarf_Word number;

	if (dwarf_attr_integrate(die, attribute, &found) && dwarf_formudata(&found, &number) == 0)
		return number;
	return otherwise;
}

bool die_flag(Dwarf_Die *die, unsigned attribute)
{
	Dwarf_Attribute found;
	bool flag;

	return dwarf_attr_integrate(die, attribute, &found) && dwarf_formflag(&found, &flag) == 0 &&
	       flag;
}

/*
 * Go gives a block, where DWARF 4 wants an expression. While it is short, both are written alike.
 */
Dwarf_Attribute *die_location(Dwarf_Die *die, unsigned name, Dwarf_Attribute *attribute)
{
	if (!dwarf_attr_integrate(die, name, attribute))
		return NULL;
	if (attribute->form == DW_FORM_block1 && *attribute->valp < 0x80)
		attribute->form = DW_FORM_exprloc;
	return attribute;
}

/* dwarf_decl_file() takes file 0 for "none", but in DWARF 5 it is the unit's own. */
const char *die_file_of(Dwarf_Die *die, unsigned attribute)
{
	Dwarf_Attribute found;
	Dwarf_Word number;
	Dwarf_Half version;
	Dwarf_Files *files;
	Dwarf_Die unit;

	if (!dwarf_attr_integrate(die, attribute, &found) ||
	    dwarf_formudata(&found, &number) != 0 ||
	    !dwarf_cu_die(found.cu, &unit, &version, NULL, NULL, NULL, NULL, NULL) ||
	    (number == 0 && version < 5) || dwarf_getsrcfiles(&unit, &files, NULL) != 0)
		return NULL;
	return dwarf_filesrc(files, number, NULL, NULL);
}

const char *source_path(struct arena *arena, Dwarf_Die *die, const char *name)
{
	Dwarf_Attribute attribute;
	Dwarf_Die unit;
	const char *directory = NULL;

	if (name[0] != '/' && dwarf_diecu(die, &unit, NULL, NULL))
		directory =
			dwarf_formstring(dwarf_attr_integrate(&unit, DW_AT_comp_dir, &attribute));
	while (text_starts_with(name, "./"))
		name += 2;

	/* A relative directory was made up by -fdebug-prefix-map, and leads nowhere. */
	if (directory && directory[0] == '/')
		return arena_printf(arena, "%s/%s", directory, name);
	return arena_strdup(arena, name);
}

const char *dwarf_file_path(struct dwarf_file *file, Dwarf_Die *die, const char *name)
{
	const char *path = name ? number_map_get(&file->unit_paths, (uintptr_t)name) : NULL;

	if (name && !path) {
		path = source_path(file->arena, die, name);
		path = map_get(&file->paths, path) ?: path;
		map_put(file->arena, &file->paths, path, path);
		number_map_put(file->arena, &file->unit_paths, (uintptr_t)name, path);
	}
	return path;
}

bool source_path_matches(const char *pattern, const char *path)
{
	while (text_starts_with(pattern, "./"))
		pattern += 2;
	for (const char *slash; path; slash = strchr(path, '/'), path = slash ? slash + 1 : NULL)
		if (text_matches(pattern, path))
			return true;
	return false;
}

bool die_entry(Dwarf_Die *die, Dwarf_Addr *pc)
{
	Dwarf_Addr base, end;

	return dwarf_entrypc(die, pc) == 0 ||
	       (dwarf_hasattr(die, DW_AT_ranges) && dwarf_ranges(die, 0, &base, pc, &end) > 0);
}

Dwarf_Die die_origin(Dwarf_Die *die)
{
	Dwarf_Die origin = *die, next;
	Dwarf_Attribute attribute;

	for (int depth = 0;
	     depth < DIE_MAX_DEPTH && dwarf_attr(&origin, DW_AT_abstract_origin, &attribute) &&
	     dwarf_formref_die(&attribute, &next);
	     depth++)
		origin = next;
	return origin;
}

void die_walk_start(struct die_walk *walk, Dwarf_Die *top)
{
	walk->die = *top;
	walk->enters = true;
	walk->parents.count = 0;
}

bool die_walk_next(struct die_walk *walk)
{
	Dwarf_Die child;
	bool has_entered = walk->enters && dwarf_child(&walk->die, &child) == 0;

	walk->enters = false;
	if (has_entered) {
		VEC_PUSH(walk->arena, &walk->parents, walk->die);
		walk->die = child;
		return true;
	}
	while (walk->parents.count) {
		if (dwarf_siblingof(&walk->die, &walk->die) == 0)
			return true;
		walk->die = walk->parents.items[--walk->parents.count];
	}
	return false;
}

bool die_defines_variable(Dwarf_Die *die)
{
	int tag = dwarf_tag(die);

	return (tag == DW_TAG_variable || tag == DW_TAG_member) &&
	       (dwarf_hasattr(die, DW_AT_location) || dwarf_hasattr(die, DW_AT_const_value));
}

bool die_is_container(Dwarf_Die *die, int tag)
{
	if (tag == DW_TAG_namespace || tag == DW_TAG_class_type || tag == DW_TAG_module)
		return true;
	return tag == DW_TAG_structure_type && die_may_have_scopes(die);
}

static bool search_below(Dwarf_Die *parent, bool (*visit)(Dwarf_Die *die, void *data), void *data,
			 int depth)
{
	enum {
		DEEPEST = 16
	};

	if (depth > DEEPEST)
		return false;
	DIE_EACH_CHILD(child, parent) {
		int tag = dwarf_tag(&child);
		Dwarf_Die inner = child;
		bool enter = tag == DW_TAG_imported_unit
				     ? die_reference(&child, DW_AT_import, &inner)
				     : die_is_container(&child, tag);

		if (visit(&child, data) || (enter && search_below(&inner, visit, data, depth + 1)))
			return true;
	}
	return false;
}

bool unit_search(Dwarf_Die *unit, bool (*visit)(Dwarf_Die *die, void *data), void *data)
{
	return search_below(unit, visit, data, 0);
}
