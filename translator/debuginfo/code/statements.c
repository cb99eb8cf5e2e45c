// SPDX-License-Identifier: GPL-2.0-or-later
/* Places within a function, by the line table: statements, and the end of the prologue. */
#include <ctype.h>
#include <limits.h>
#include <stdlib.h>

#include "common/text.h"
#include "debuginfo/code/points.h"
#include "debuginfo/dwarf/producer.h"
#include "debuginfo/values/locations.h"

struct statement {
	unsigned line;
	int column;
	Dwarf_Addr pc;
	unsigned view;
};

typedef VEC(struct statement) statement_vec;

static bool parse_line(const char **at, unsigned *line)
{
	char *end;

	if (!isdigit((unsigned char)**at))
		return false;

	unsigned long number = strtoul(*at, &end, 10);

	*at = end;
	*line = (unsigned)number;
	return number <= INT_MAX;
}

static bool parse_range(const char **at, struct line_range *range)
{
	if (**at == '*') {
		++*at;
		*range = (struct line_range){ 0, INT_MAX };
		return true;
	}
	if (!parse_line(at, &range->first))
		return false;
	range->last = range->first;
	if (**at != '-')
		return true;
	++*at;
	return parse_line(at, &range->last) && range->first <= range->last;
}

bool line_selection_parse(struct diag *diag, const char *text, struct line_selection *selection)
{
	const char *at = text;
	struct line_range range;

	*selection = (struct line_selection){ .is_relative = text[0] == '+' };
	while (*at++ && parse_range(&at, &range)) {
		VEC_PUSH(diag->arena, &selection->ranges, range);
		if (!*at)
			return true;
		if (*at != ',')
			break;
	}
	return diag_error(diag, NULL,
			  "'%s' does not select lines: write :12, :12-20, :12,15, :* or +3", text);
}

struct definition {
	const char *file;
	unsigned line;
};

struct definitions {
	struct dwarf_file *file;
	VEC(struct definition) list;
};

static bool note_definition(Dwarf_Die *die, void *data)
{
	struct definitions *definitions = data;
	struct dwarf_file *file = definitions->file;

	if (dwarf_tag(die) == DW_TAG_subprogram && !dwarf_hasattr(die, DW_AT_declaration))
		VEC_PUSH(file->arena, &definitions->list,
			 (struct definition){ dwarf_file_path(file, die, die_file(die)),
					      (unsigned)die_number(die, DW_AT_decl_line, 0) });
	return false;
}

unsigned function_last_line(const struct code_point *function)
{
	struct dwarf_file *file = image_state(function->image)->dwarf;
	Dwarf_Die unit, origin = die_origin(&function->scope->function);
	unsigned last = INT_MAX;

	if (!function->file || !dwarf_diecu(&origin, &unit, NULL, NULL))
		return last;

	struct definitions *definitions =
		number_map_get(&file->unit_definitions, (uintptr_t)unit.addr);

	if (!definitions) {
		definitions = ARENA_NEW(file->arena, struct definitions);
		definitions->file = file;
		unit_search(&unit, note_definition, definitions);
		number_map_put(file->arena, &file->unit_definitions, (uintptr_t)unit.addr,
			       definitions);
	}
	VEC_EACH(other, &definitions->list)
		if (other->line > function->line && other->line <= last && other->file &&
		    text_equal(other->file, function->file))
			last = other->line - 1;
	return last;
}

static struct line_range absolute(const struct code_point *function,
				  const struct line_selection *selection, struct line_range range)
{
	if (selection->is_relative) {
		range.first += function->line;
		range.last += function->line;
	}
	return range;
}

bool function_has_lines(const struct code_point *function, const struct line_selection *selection)
{
	VEC_EACH(selected, &selection->ranges) {
		struct line_range range = absolute(function, selection, *selected);

		if (range.last >= function->line && range.first <= function_last_line(function))
			return true;
	}
	return false;
}

static Dwarf_Addr row_pc(Dwarf_Lines *rows, size_t index)
{
	Dwarf_Addr pc = 0;

	dwarf_lineaddr(dwarf_onesrcline(rows, index), &pc);
	return pc;
}

static int row_column(Dwarf_Line *row)
{
	int column = 0;

	dwarf_linecol(row, &column);
	return column;
}

static size_t first_row_from(Dwarf_Lines *rows, size_t count, Dwarf_Addr pc)
{
	size_t low = 0, high = count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (row_pc(rows, middle) < pc)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

/* Each row at an address is a view. */
static unsigned row_view(Dwarf_Lines *rows, size_t index)
{
	unsigned view = 0;
	bool ends = false;

	while (view < index && row_pc(rows, index - view - 1) == row_pc(rows, index) &&
	       dwarf_lineendsequence(dwarf_onesrcline(rows, index - view - 1), &ends) == 0 && !ends)
		view++;
	return view;
}

static bool is_statement(Dwarf_Line *row, int *line)
{
	bool begins = false, ends = true;

	dwarf_linebeginstatement(row, &begins);
	dwarf_lineendsequence(row, &ends);
	return begins && !ends && dwarf_lineno(row, line) == 0;
}

/* The function's own statements, without those of what is inlined into it; its main range first. */
static statement_vec statements_of(const struct code_point *function)
{
	struct dwarf_file *file = image_state(function->image)->dwarf;
	unsigned last_line = function_last_line(function);
	Dwarf_Die unit, *die = &function->scope->function;
	statement_vec statements = { 0 };
	Dwarf_Addr base, start, end;
	Dwarf_Lines *rows;
	size_t count;
	int line;

	if (!function->file || !dwarf_diecu(die, &unit, NULL, NULL) ||
	    dwarf_getsrclines(&unit, &rows, &count) != 0)
		return statements;
	for (ptrdiff_t at = 0; (at = dwarf_ranges(die, at, &base, &start, &end)) > 0;) {
		/* An inlined copy may have empty ranges, which mark where its statements are. */
		end += start == end;
		for (size_t i = first_row_from(rows, count, start);
		     i < count && row_pc(rows, i) < end; i++) {
			Dwarf_Line *row = dwarf_onesrcline(rows, i);

			if (is_statement(row, &line) && (unsigned)line >= function->line &&
			    (unsigned)line <= last_line &&
			    text_equal(dwarf_file_path(file, &unit, dwarf_linesrc(row, NULL, NULL))
					       ?: "",
				       function->file))
				VEC_PUSH(file->arena, &statements,
					 (struct statement){ (unsigned)line, row_column(row),
							     row_pc(rows, i), row_view(rows, i) });
		}
	}
	return statements;
}

/* Of two lines that are equally near, the later, since that is where control goes next. */
static unsigned nearest_line(const statement_vec *statements, unsigned line)
{
	int64_t best = INT64_MAX;
	unsigned nearest = line;

	VEC_EACH(statement, statements) {
		int64_t distance =
			2 * llabs((int64_t)statement->line - line) + (statement->line < line);

		if (distance < best) {
			best = distance;
			nearest = statement->line;
		}
	}
	return nearest;
}

static int by_line(const void *left_point, const void *right_point)
{
	const struct code_point *left = left_point, *right = right_point;
	int order = (left->line > right->line) - (left->line < right->line);

	return order ?: address_compare(left->address, right->address);
}

/* An optimising GCC marks where each statement starts, and nothing else, as a statement. */
static bool marks_only_starts(const struct code_point *function)
{
	const struct producer *producer =
		die_producer(image_state(function->image)->dwarf, &function->scope->frame);

	return producer->is_gcc && producer->optimises;
}

/*
 * A line may have many rows, and a probe on it should fire once each time. So only its first
 * counts, and the copies of that which the compiler has put on other paths. The statements of a
 * macro all share one column too, but they show themselves by coming one after another.
 */
static bool starts_line(const statement_vec *statements, const struct statement *statement,
			bool can_tell_copies)
{
	const struct statement *first = statements->items;

	while (first->line != statement->line)
		first++;
	if (first == statement || !can_tell_copies || first->column != statement->column)
		return first == statement;

	bool is_macro = first[1].line == first->line && first[1].column == first->column;

	return !is_macro && statement[-1].line != statement->line;
}

static bool is_selected(const struct code_point *function, const struct line_selection *selection,
			const statement_vec *for_nearest, unsigned line)
{
	VEC_EACH(selected, &selection->ranges) {
		struct line_range range = absolute(function, selection, *selected);

		if (for_nearest && range.last >= function->line &&
		    range.first <= function_last_line(function))
			range = (struct line_range){ nearest_line(for_nearest, range.first),
						     nearest_line(for_nearest, range.last) };
		if (line >= range.first && line <= range.last)
			return true;
	}
	return false;
}

static void add_statements(const struct code_point *function,
			   const struct line_selection *selection, bool nearest,
			   code_point_vec *points)
{
	statement_vec statements = statements_of(function);
	bool can_tell_copies = marks_only_starts(function);
	size_t first = points->count;
	struct code_point point;

	VEC_EACH(statement, &statements) {
		if (!is_selected(function, selection, nearest ? &statements : NULL,
				 statement->line) ||
		    !starts_line(&statements, statement, can_tell_copies) ||
		    !point_moved(function, statement->pc, &point))
			continue;
		point.line = statement->line;
		point.scope->view = statement->view;
		point.is_start = function->is_start && statement->line == function->line &&
				 statement->pc == function->scope->pc;
		VEC_PUSH(image_state(function->image)->arena, points, point);
	}
	if (points->count > first)
		qsort(points->items + first, points->count - first, sizeof(*points->items),
		      by_line);
}

static void explain_no_statement(struct diag *diag, const struct code_point *function,
				 const struct line_selection *selection)
{
	statement_vec statements = statements_of(function);
	unsigned line = absolute(function, selection, selection->ranges.items[0]).first;

	diag_error(diag, NULL, "no statement of %s starts at %s:%u", function->function,
		   function->file, line);
	if (statements.count)
		diag_note(diag, NULL, "the nearest is at line %u; .nearest would choose it",
			  nearest_line(&statements, line));
}

code_point_vec image_statements(struct image *image, struct diag *diag,
				const struct code_query *query)
{
	code_point_vec points = { 0 };
	struct line_selection selection;

	if (!image_has_dwarf(image)) {
		diag_error(diag, NULL, "statements are not known for %s without DWARF",
			   image->name);
		diag_note(diag, NULL, "%s", image_dwarf_advice(image));
		return points;
	}

	code_point_vec functions = search_functions(image, diag, query, query->lines != NULL);

	if (!query->lines || !functions.count ||
	    !line_selection_parse(diag, query->lines, &selection))
		return functions;
	VEC_EACH(function, &functions)
		add_statements(function, &selection, query->nearest, &points);
	if (!points.count)
		explain_no_statement(diag, &functions.items[0], &selection);
	return points;
}

static int row_line(Dwarf_Lines *rows, size_t index)
{
	int line = 0;

	dwarf_lineno(dwarf_onesrcline(rows, index), &line);
	return line;
}

/* How many parameters that are declared on a line move, as those passed by address do. */
static size_t moving_parameters(const struct code_point *function, int line)
{
	size_t count = 0;

	DIE_EACH_CHILD(child, &function->scope->function) {
		Dwarf_Attribute location;
		Dwarf_Op *ops;
		size_t length;

		count += dwarf_tag(&child) == DW_TAG_formal_parameter &&
			 (int)die_number(&child, DW_AT_decl_line, 0) >= line &&
			 dwarf_attr(&child, DW_AT_location, &location) &&
			 dwarf_getlocation(&location, &ops, &length) != 0;
	}
	return count;
}

/*
 * On 32-bit ARM, LLVM gives the spill of such a parameter the parameter's line, and takes that for
 * the body. The other parameters are stored next, by code that has no line.
 */
static size_t past_spills(const struct code_point *function, Dwarf_Lines *rows, size_t count,
			  size_t marked)
{
	size_t last = marked + moving_parameters(function, row_line(rows, marked));

	for (size_t i = marked + 1;
	     function->image->arch->elf.has_thumb && i <= last && i + 1 < count; i++)
		if (!row_line(rows, i))
			return i + 1;
	return marked;
}

/* LLVM and Go mark the place. With GCC it is that of the second statement. */
Dwarf_Addr function_body_start(const struct code_point *function)
{
	Dwarf_Addr entry = function->scope->pc,
		   end = entry + (function->symbol ? function->symbol->size : 0);
	statement_vec statements = statements_of(function);
	Dwarf_Lines *rows;
	Dwarf_Die unit;
	size_t count;

	if (dwarf_diecu(&function->scope->frame, &unit, NULL, NULL) &&
	    dwarf_getsrclines(&unit, &rows, &count) == 0) {
		for (size_t i = first_row_from(rows, count, entry);
		     i < count && row_pc(rows, i) < end; i++) {
			bool is_marked = false;

			if (dwarf_lineprologueend(dwarf_onesrcline(rows, i), &is_marked) == 0 &&
			    is_marked)
				return row_pc(rows, past_spills(function, rows, count, i));
		}
	}
	VEC_EACH(statement, &statements)
		if (statement->pc > entry)
			return statement->pc;
	return entry;
}

/* An optimiser may put off storing a parameter until the body has begun, or never store it. */
bool code_point_skip_prologue(struct code_point *function, bool must)
{
	struct code_point moved;

	if (!function->scope || !function->is_entry || function->is_inlined ||
	    die_producer(image_state(function->image)->dwarf, &function->scope->frame)->optimises ||
	    !parameters_await_prologue(function, must) ||
	    !point_moved(function, function_body_start(function), &moved) || moved.is_entry)
		return false;
	*function = moved;
	return true;
}

bool code_point_entry_stack(const struct code_point *point, int *number, int64_t *offset)
{
	struct dwarf_file *file = image_state(point->image)->dwarf;
	struct frame_rule here, at_entry;

	if (!point->symbol || !frame_rule_at(file, point->scope->pc, &here) ||
	    !frame_rule_at(file,
			   point->scope->pc -
				   (point->address.offset - point->symbol->address.offset),
			   &at_entry))
		return false;
	*number = here.number;
	*offset = here.offset - at_entry.offset;
	return true;
}

static void add_rows(struct dwarf_file *file, Dwarf_Die *unit, line_row_vec *table)
{
	const char *name = NULL, *path = NULL;
	Dwarf_Lines *rows;
	size_t count;

	if (dwarf_getsrclines(unit, &rows, &count) != 0)
		return;
	for (size_t i = 0; i < count; i++) {
		Dwarf_Line *row = dwarf_onesrcline(rows, i);
		Dwarf_Addr pc = row_pc(rows, i);
		struct line_row entry = { 0 };
		bool ends = false;
		int line = 0;

		/* The last row at an address is the one that describes its instruction. */
		if (i + 1 < count && row_pc(rows, i + 1) == pc)
			continue;
		dwarf_lineendsequence(row, &ends);
		if (!dwarf_file_is_code(file, pc - ends) ||
		    !dwarf_file_address(file, pc - ends, &entry.address))
			continue;
		entry.address.offset += ends;
		if (!ends && dwarf_lineno(row, &line) == 0) {
			if (name != dwarf_linesrc(row, NULL, NULL)) {
				name = dwarf_linesrc(row, NULL, NULL);
				path = dwarf_file_path(file, unit, name);
			}
			entry.file = path;
			entry.line = (unsigned)line;
		}
		VEC_PUSH(file->arena, table, entry);
	}
}

line_row_vec image_lines(struct image *image)
{
	struct dwarf_file *file = image_dwarf(image_state(image));
	line_row_vec table = { 0 };
	Dwarf_CU *cursor = NULL;
	uint8_t type;
	Dwarf_Die unit;

	while (file && dwarf_get_units(file->dwarf, cursor, &cursor, NULL, &type, &unit, NULL) == 0)
		if (type == DW_UT_compile || type == DW_UT_skeleton)
			add_rows(file, &unit, &table);
	return table;
}
