// SPDX-License-Identifier: GPL-2.0-or-later
/* Collects DWARF's inlined copies, and flattens their nested ranges. */
#include "debuginfo/code/inlined.h"

#include <stdlib.h>

#include "debuginfo/dwarf/file.h"

struct stretch {
	uint64_t start, end;
	unsigned call;
};

typedef VEC(struct stretch) stretch_vec;

struct collector {
	struct dwarf_file *file;
	struct inlined_calls found;
	stretch_vec stretches;
	struct map names; /* by the origin's address in memory */
	VEC(unsigned) enclosing; /* by depth in the walk: the call that its entries are in */
};

/* A mangled name has the scopes already, which spares a search for the entry's parents. */
static const char *name_of(struct collector *collector, Dwarf_Die *copy)
{
	struct arena *arena = collector->file->arena;
	Dwarf_Die origin = die_origin(copy);
	const char *name = number_map_get(&collector->names, (uintptr_t)origin.addr);
	Dwarf_Attribute attribute;

	if (name)
		return name;
	name = dwarf_formstring(dwarf_attr_integrate(copy, DW_AT_linkage_name, &attribute));
	name = name && name[0] == '_' && (name[1] == 'Z' || name[1] == 'R')
		       ? symbol_demangle(arena, name)
		       : dwarf_diename(copy) ?: "?";
	number_map_put(arena, &collector->names, (uintptr_t)origin.addr, name);
	return name;
}

static unsigned add_call(struct collector *collector, Dwarf_Die *copy, unsigned outer)
{
	struct dwarf_file *file = collector->file;
	const char *source = die_file_of(copy, DW_AT_call_file);
	unsigned number = (unsigned)collector->found.calls.count + 1;
	size_t earlier = collector->stretches.count;
	Dwarf_Addr base, start, end;

	for (ptrdiff_t at = 0; (at = dwarf_ranges(copy, at, &base, &start, &end)) > 0;)
		if (start < end && dwarf_file_is_code(file, start))
			VEC_PUSH(file->arena, &collector->stretches,
				 (struct stretch){ start, end, number });
	if (collector->stretches.count == earlier)
		return outer;
	VEC_PUSH(file->arena, &collector->found.calls,
		 (struct inlined_call){ name_of(collector, copy),
					source ? dwarf_file_path(file, copy, source) : "?",
					(unsigned)die_number(copy, DW_AT_call_line, 0), outer });
	return number;
}

static void collect_unit(struct collector *collector, struct die_walk *walk, Dwarf_Die *unit)
{
	for (die_walk_start(walk, unit); die_walk_next(walk);) {
		size_t depth = walk->parents.count;
		int tag = dwarf_tag(&walk->die);

		while (collector->enclosing.count <= depth)
			VEC_PUSH(walk->arena, &collector->enclosing, 0);

		unsigned outer =
			tag == DW_TAG_subprogram ? 0 : collector->enclosing.items[depth - 1];

		collector->enclosing.items[depth] = tag == DW_TAG_inlined_subroutine
							    ? add_call(collector, &walk->die, outer)
							    : outer;
		walk->enters = tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine ||
			       tag == DW_TAG_lexical_block || die_is_container(&walk->die, tag);
	}
}

/* An outer call has the lower number. */
static int outer_first(const void *left, const void *right)
{
	const struct stretch *a = left, *b = right;

	return (a->start > b->start) - (a->start < b->start)
		       ?: (a->call > b->call) - (a->call < b->call);
}

static void add_row(struct collector *collector, uint64_t address, unsigned call)
{
	__auto_type rows = &collector->found.rows;

	if (rows->count && rows->items[rows->count - 1].address == address)
		rows->count--;
	VEC_PUSH(collector->file->arena, rows, (struct inlined_row){ address, call });
}

static void close_up_to(struct collector *collector, stretch_vec *open, uint64_t address)
{
	while (open->count && open->items[open->count - 1].end <= address) {
		uint64_t end = open->items[--open->count].end;

		while (open->count && open->items[open->count - 1].end <= end)
			open->count--;
		add_row(collector, end, open->count ? open->items[open->count - 1].call : 0);
	}
}

struct inlined_calls program_inlined_calls(struct image *program)
{
	struct collector collector = { .file = image_dwarf(image_state(program)) };
	struct dwarf_file *file = collector.file;
	struct die_walk walk = { .arena = image_state(program)->arena };
	stretch_vec open = { 0 };
	Dwarf_CU *cursor = NULL;
	Dwarf_Die unit;
	uint8_t type;

	while (file && dwarf_get_units(file->dwarf, cursor, &cursor, NULL, &type, &unit, NULL) == 0)
		if ((type == DW_UT_compile || type == DW_UT_skeleton) &&
		    dwarf_file_unit(file, dwarf_dieoffset(&unit), &unit))
			collect_unit(&collector, &walk, &unit);
	if (collector.stretches.count)
		qsort(collector.stretches.items, collector.stretches.count, sizeof(struct stretch),
		      outer_first);
	VEC_EACH(stretch, &collector.stretches) {
		close_up_to(&collector, &open, stretch->start);
		VEC_PUSH(walk.arena, &open, *stretch);
		add_row(&collector, stretch->start, stretch->call);
	}
	close_up_to(&collector, &open, UINT64_MAX);
	return collector.found;
}
