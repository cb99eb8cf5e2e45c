// SPDX-License-Identifier: GPL-2.0-or-later
/* Places that a function's own entries name: its labels, and the functions that it calls. */
#include "common/text.h"
#include "debuginfo/code/points.h"

struct walk {
	const struct code_point *function;
	struct dwarf_file *file;
	const char *pattern;
	code_point_vec points;
};

static void walk_blocks(struct walk *walk, Dwarf_Die *function,
			void (*visit)(struct walk *, Dwarf_Die *))
{
	struct die_walk entries = { .arena = walk->file->arena };

	for (die_walk_start(&entries, function); die_walk_next(&entries);) {
		entries.enters = dwarf_tag(&entries.die) == DW_TAG_lexical_block;
		if (!entries.enters)
			visit(walk, &entries.die);
	}
}

static code_point_vec walk_function(const struct code_point *function, const char *pattern,
				    void (*visit)(struct walk *, Dwarf_Die *))
{
	struct walk walk = { function, image_state(function->image)->dwarf, pattern, { 0 } };

	if (function->scope)
		walk_blocks(&walk, &function->scope->function, visit);
	return walk.points;
}

static void visit_label(struct walk *walk, Dwarf_Die *die)
{
	const char *name = dwarf_tag(die) == DW_TAG_label ? dwarf_diename(die) : NULL;
	struct code_point point;
	Dwarf_Addr pc;

	if (!name || !text_matches(walk->pattern, name) || dwarf_lowpc(die, &pc) != 0 ||
	    !point_moved(walk->function, pc, &point))
		return;
	point.label = name;
	point.line = (unsigned)die_number(die, DW_AT_decl_line, point.line);
	VEC_PUSH(walk->file->arena, &walk->points, point);
}

code_point_vec code_point_labels(const struct code_point *function, const char *pattern)
{
	return walk_function(function, pattern, visit_label);
}

static void add_callee(struct walk *walk, struct code_point callee)
{
	VEC_EACH(known, &walk->points)
		if (address_equal(known->address, callee.address) &&
		    text_equal(known->function, callee.function))
			return;
	callee.caller = arena_copy(walk->file->arena, walk->function, sizeof(*walk->function));
	VEC_PUSH(walk->file->arena, &walk->points, callee);
}

/* A call names a declaration or an abstract entry, unless its target is in the same unit. */
static void add_called(struct walk *walk, Dwarf_Die *target)
{
	struct diag ignored = { .arena = walk->file->arena };
	struct code_query query = { .function = dwarf_diename(target), .skip_inlined = true };
	struct code_point callee;

	if (!query.function || !text_matches(walk->pattern, query.function))
		return;
	if (point_from_die(walk->file, target, target, &callee)) {
		add_callee(walk, callee);
		return;
	}

	code_point_vec named = image_functions(walk->function->image, &ignored, &query);

	VEC_EACH(point, &named) {
		bool is_same =
			point->scope && die_origin(&point->scope->function).addr == target->addr;

		if (is_same || (point->is_exported && die_flag(target, DW_AT_external)))
			add_callee(walk, *point);
	}
}

static void visit_call(struct walk *walk, Dwarf_Die *die)
{
	int tag = dwarf_tag(die);
	struct code_point copy;
	Dwarf_Die target;

	if (tag == DW_TAG_inlined_subroutine) {
		if (text_matches(walk->pattern, dwarf_diename(die) ?: "") &&
		    point_from_die(walk->file, die, &walk->function->scope->frame, &copy))
			add_callee(walk, copy);
	} else if ((tag == DW_TAG_call_site && die_reference(die, DW_AT_call_origin, &target)) ||
		   (tag == DW_TAG_GNU_call_site &&
		    die_reference(die, DW_AT_abstract_origin, &target))) {
		add_called(walk, &target);
	}
}

code_point_vec code_point_callees(const struct code_point *function, const char *pattern)
{
	return walk_function(function, pattern, visit_call);
}
