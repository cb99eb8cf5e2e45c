// SPDX-License-Identifier: GPL-2.0-or-later
/* Packs the unwinding rules, symbols and lines of user images: only the kinds that are needed. */
#include <stdlib.h>

#include "backend/module/records/parts.h"
#include "common/text.h"
#include "debuginfo/code/line_runs.h"
#include "debuginfo/code/unwind.h"
#include "debuginfo/elf/program.h"

#define HEADER "tap/user_tables.h"

struct packer {
	struct arena *arena;
	struct image *image;
	uint64_t start; /* what addresses count from */
	RECORD_OF(struct tap_user_table) table;
};

static void add_word(const struct packer *packer, struct buffer *out, uint32_t word)
{
	for (int i = 0; i < 4; i++)
		buffer_add_char(
			out, (char)(word >> 8 * (packer->image->arch->is_big_endian ? 3 - i : i)));
}

/* Thousands of rows share a few hundred rules. */
static uint32_t rule_number(const struct packer *packer, struct map *numbers, struct buffer *rules,
			    const struct tap_unwind_rule *rule)
{
	const char *key = text_hex(packer->arena, rule, sizeof(*rule));
	uintptr_t number = (uintptr_t)map_get(numbers, key);

	if (number)
		return (uint32_t)number;
	number = TAP_UNWIND_FIRST_RULE + numbers->entries.count;
	map_put(packer->arena, numbers, key, (void *)number);
	add_word(packer, rules, (uint32_t)rule->base);
	add_word(packer, rules, (uint32_t)rule->offset);
	for (int i = 0; i < TAP_FOLLOWED; i++)
		add_word(packer, rules, (uint32_t)rule->saved[i]);
	return (uint32_t)number;
}

static void pack_rules(const struct packer *packer)
{
	struct arena *arena = packer->arena;
	const struct arch_elf *conventions = &packer->image->arch->elf;
	unwind_range_vec ranges = program_unwind_ranges(packer->image);
	struct buffer rows = { .arena = arena }, rules = { .arena = arena };
	struct map numbers = { 0 };

	VEC_EACH(range, &ranges) {
		add_word(packer, &rows, (uint32_t)(range->start - packer->start));
		add_word(packer, &rows,
			 range->is_outermost ? TAP_UNWIND_OUTERMOST
					     : rule_number(packer, &numbers, &rules, &range->rule));
		if (range + 1 < ranges.items + ranges.count && range[1].start == range->end)
			continue;
		add_word(packer, &rows, (uint32_t)(range->end - packer->start));
		add_word(packer, &rows, TAP_UNWIND_UNKNOWN);
	}
	if (rows.length)
		SET_BYTES(packer->table, rows, rows.data, rows.length);
	if (rules.length)
		SET_BYTES(packer->table, rules, rules.data, rules.length);
	SET(packer->table, row_count, rows.length / sizeof(struct tap_unwind_row));
	SET(packer->table, link_register, conventions->link_register);
	SET(packer->table, frame_pointer, conventions->frame_pointers[0]);
	SET(packer->table, other_frame_pointer, conventions->frame_pointers[1]);
}

static int by_address(const void *left_symbol, const void *right_symbol)
{
	const struct symbol *left = left_symbol, *right = right_symbol;
	int order = (left->address.offset > right->address.offset) -
		    (left->address.offset < right->address.offset);

	return order ?: right->is_function - left->is_function ?: strcmp(left->name, right->name);
}

static void pack_symbols(const struct packer *packer)
{
	struct buffer items = { .arena = packer->arena }, names = { .arena = packer->arena };
	symbol_vec symbols = image_symbols(packer->image, "*");
	const struct symbol *last = NULL;

	if (symbols.count)
		qsort(symbols.items, symbols.count, sizeof(*symbols.items), by_address);
	VEC_EACH(each, &symbols) {
		const struct symbol *symbol =
			(each->is_function ? image_symbol_at(packer->image, each->address) : NULL)
				?: each;

		if ((!symbol->size && !symbol->is_function) ||
		    symbol->address.offset - packer->start > UINT32_MAX ||
		    (last && last->address.offset >= symbol->address.offset))
			continue;

		const char *name = symbol_demangle(packer->arena, symbol->name);
		uint64_t start = symbol->address.offset;

		/* Assembler code may have no size. The next symbol then cuts it short. */
		uint64_t size = symbol->size ?: program_section_end(packer->image, start) - start;

		add_word(packer, &items, (uint32_t)(start - packer->start));
		add_word(packer, &items, (uint32_t)size);
		add_word(packer, &items, (uint32_t)names.length);
		buffer_add(&names, name, strlen(name) + 1);
		last = symbol;
	}
	if (items.length)
		SET_BYTES(packer->table, symbols, items.data, items.length);
	if (names.length)
		SET_BYTES(packer->table, names, names.data, names.length);
	SET(packer->table, symbol_count, items.length / sizeof(struct tap_user_symbol));
}

static void pack_lines(const struct packer *packer)
{
	line_run_vec runs = image_line_runs(packer->arena, packer->image, packer->start);

	if (!runs.count)
		return;
	SET_LINK(packer->table, lines,
		 describe_lines(packer->arena, runs.items->rows, runs.items->count));
	SET(packer->table, lines_start, runs.items->rows->address.offset);
}

const struct datum *describe_user_tables(const struct records *records)
{
	struct arena *arena = records->arena;
	const struct program *program = records->program;
	struct datum *items = ARRAY_OF(arena, HEADER, struct tap_user_table);
	RECORD(tables, arena, HEADER, struct tap_user_tables);

	VEC_EACH(user, &program->user_images) {
		segment_vec segments = program_segments((*user)->image);
		struct packer packer = { arena, (*user)->image,
					 segments.count ? segments.items->address : 0,
					 NEW_RECORD(arena, HEADER, struct tap_user_table) };

		if (program->needs & NEEDS_USER_UNWINDING)
			pack_rules(&packer);
		if (program->needs & NEEDS_USER_SYMBOLS)
			pack_symbols(&packer);
		if (program->needs & NEEDS_USER_LINES)
			pack_lines(&packer);
		datum_append(arena, items, packer.table.datum);
	}
	if (items->fields.count)
		SET_LINK(tables, items, items);
	return tables.datum;
}
