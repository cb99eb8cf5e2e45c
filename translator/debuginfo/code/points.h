// SPDX-License-Identifier: GPL-2.0-or-later
/* What the finders of functions, statements, labels and callees share. */
#pragma once

#include "debuginfo/dwarf/file.h"
#include "debuginfo/elf/symbols.h"

struct line_range {
	unsigned first, last;
};

struct line_selection {
	VEC(struct line_range) ranges;
	bool is_relative; /* to the function's first line */
};

/* ":12-20,25", ":*" or "+3". */
bool line_selection_parse(struct diag *diag, const char *text, struct line_selection *selection);

/* The last line that can belong to a function: the one before the next function of its file. */
unsigned function_last_line(const struct code_point *function);

/* Where the prologue ends, by the line table; the entry itself if that does not say. */
Dwarf_Addr function_body_start(const struct code_point *function);

/* Whether any of the selected lines is within the function. */
bool function_has_lines(const struct code_point *function, const struct line_selection *selection);

/* The entry of a subprogram, or of a copy inlined into `frame`. False if it has no live code. */
bool point_from_die(struct dwarf_file *file, Dwarf_Die *function, Dwarf_Die *frame,
		    struct code_point *point);

struct code_point point_from_symbol(struct image_state *image, const struct symbol *symbol);

/* How far into a symbol its DWARF has certainly started. */
uint64_t past_padding(const struct symbol *symbol);

/* The same scope at another instruction. */
bool point_moved(const struct code_point *from, Dwarf_Addr pc, struct code_point *point);

/* The address for which the point's variables are described. */
Dwarf_Addr point_values_pc(const struct code_point *point);

/* image_functions(); with `every_piece`, also the parts that were split off from a function. */
code_point_vec search_functions(struct image *image, struct diag *diag,
				const struct code_query *query, bool every_piece);
