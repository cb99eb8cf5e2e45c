// SPDX-License-Identifier: GPL-2.0-or-later
/* Places within a function, by the line table: statements, and the end of the prologue. */
#include <ctype.h>
#include <limits.h>
#include <stdlib.h>

#include "common/text.h"
#include "debuginfo/code/points.h"
#include "debuginfo/values/locations.h"

struct statement {
	unsigned line;
	int column;
	Dwarf_Addr pc;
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
							     row_pc(rows, i) });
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
	Dwarf_Attribute attribute;
	Dwarf_Die unit;

	if (!dwarf_diecu(&function->scope->frame, &unit, NULL, NULL))
		return false;

	const char *producer =
		dwarf_formstring(dwarf_attr(&unit, DW_AT_producer, &attribute)) ?: "";
	const char *level = NULL;

	for (const char *at = producer; (at = strstr(at, " -O")); at++)
		level = at;
	return text_starts_with(producer, "GNU ") && level && !text_starts_with(level, " -O0");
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

/* Without optimisation, the second statement follows the code that stores the parameters. */
void code_point_skip_prologue(struct code_point *function)
{
	if (!function->scope || function->is_inlined || !parameters_await_prologue(function))
		return;

	statement_vec statements = statements_of(function);
	struct code_point moved;

	VEC_EACH(statement, &statements) {
		if (statement->pc > function->scope->pc &&
		    point_moved(function, statement->pc, &moved)) {
			*function = moved;
			return;
		}
	}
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
