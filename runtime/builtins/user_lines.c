// SPDX-License-Identifier: GPL-2.0-or-later
/* Source files and lines for addresses of the current process, and the calls inlined there. */
// needs: builtins/user_symbols data/string
#include <linux/kernel.h>

#include "builtins/user_names.h"
#include "tap/string.h"

static const char *source_at(const struct tap_user_place *place, unsigned *line)
{
	const struct tap_tables *tables = place->tables;

	if (!tables || place->offset < tables->header.lines_start)
		return NULL;

	const struct tap_line_table lines = {
		.blocks = tap_table_part(tables, TAP_PART_LINE_BLOCKS),
		.block_count = tables->header.parts[TAP_PART_LINE_BLOCKS].size / sizeof(u32),
		.rows = tap_table_part(tables, TAP_PART_LINE_ROWS),
		.rows_size = tables->header.parts[TAP_PART_LINE_ROWS].size,
		.names = tap_table_part(tables, TAP_PART_LINE_NAMES),
		.names_size = tables->header.parts[TAP_PART_LINE_NAMES].size,
	};

	return tap_line_find(&lines, place->offset - tables->header.lines_start, line);
}

static const char *find_source(struct tap_context *c, unsigned long address, unsigned *line)
{
	struct tap_user_place place = {};

	return tap_user_locate(c, address, &place) ? source_at(&place, line) : NULL;
}

const char *tap_fn__usym_file(struct tap_context *c, char *out, int64_t address)
{
	unsigned line;

	return tap_string_copy(c, out, find_source(c, address, &line) ?: "");
}

int64_t tap_fn__usym_line(struct tap_context *c, int64_t address)
{
	unsigned line;

	return find_source(c, address, &line) ? line : 0;
}

static const struct tap_inlined_call *inlined_call(const struct tap_tables *tables, u32 number)
{
	return TAP_TABLE_ITEM(tables, TAP_PART_INLINED_CALLS, struct tap_inlined_call, number - 1);
}

/* The line table speaks of the innermost function, and each call says where the next one is. */
static void print_with_source(struct tap_context *c, unsigned long address, bool is_return_address)
{
	enum {
		MOST_INLINED = 64
	};
	struct tap_user_name name = tap_user_name_of(c, address, is_return_address);
	const struct tap_tables *tables = name.place.tables;
	unsigned line = 0;
	const char *source = source_at(&name.place, &line);
	const struct tap_table_row *row =
		source ? TAP_TABLE_FIND(tables, TAP_PART_INLINE_ROWS, struct tap_table_row,
					name.place.offset)
		       : NULL;
	const struct tap_inlined_call *call = row ? inlined_call(tables, row->value) : NULL;

	for (int i = 0; call && i < MOST_INLINED; i++, call = inlined_call(tables, call->outer)) {
		tap_print_text(c, c->scratch,
			       scnprintf(c->scratch, TAP_SCRATCH_SIZE,
					 " 0x%lx : %.4000s (inlined) at %.4096s:%u\n", address,
					 tap_table_name(tables, call->function), source, line));
		source = tap_table_name(tables, call->file);
		line = call->line;
	}
	tap_print_user_frame(c, address, &name, source, line);
}

void tap_fn_print_ubacktrace_fileline(struct tap_context *c)
{
	tap_print_user_stack(c, print_with_source);
}
