// SPDX-License-Identifier: GPL-2.0-or-later
/* Packs a program's unwinding rules, symbols and lines: only the kinds that are wanted. */
#include <stdlib.h>

#include "common/text.h"
#include "debuginfo/code/inlined.h"
#include "debuginfo/code/line_runs.h"
#include "debuginfo/code/unwind.h"
#include "debuginfo/elf/program.h"
#include "tables/lines.h"
#include "tables/tables.h"

struct packer {
	struct arena *arena;
	struct image *image;
	uint64_t start; /* what addresses count from */
	uint64_t lines_start;
	struct buffer parts[TAP_TABLE_PARTS];
	struct map name_offsets; /* each one more than the offset */
};

static void add_word(const struct packer *packer, struct buffer *out, uint64_t word)
{
	for (int i = 0; i < 4; i++)
		buffer_add_char(
			out, (char)(word >> 8 * (packer->image->arch->is_big_endian ? 3 - i : i)));
}

/* Every item is made of 32-bit numbers. */
static void add_item(struct packer *packer, enum tap_table_part part, const void *item, size_t size)
{
	for (size_t at = 0; at < size; at += sizeof(uint32_t)) {
		uint32_t word;

		memcpy(&word, (const char *)item + at, sizeof(word));
		add_word(packer, &packer->parts[part], word);
	}
}

#define ADD(packer, part, type, ...) add_item(packer, part, &(type){ __VA_ARGS__ }, sizeof(type))

static bool is_in_reach(const struct packer *packer, uint64_t address)
{
	return address - packer->start <= UINT32_MAX;
}

static uint32_t offset_of(const struct packer *packer, uint64_t address)
{
	return (uint32_t)(address - packer->start);
}

static uint32_t name_offset(struct packer *packer, const char *name)
{
	struct buffer *names = &packer->parts[TAP_PART_NAMES];
	uintptr_t known = (uintptr_t)map_get(&packer->name_offsets, name);

	if (!known) {
		known = names->length + 1;
		map_put(packer->arena, &packer->name_offsets, name, (void *)known);
		buffer_add(names, name, strlen(name) + 1);
	}
	return (uint32_t)known - 1;
}

/* Thousands of rows share a few hundred rules. */
static uint32_t row_value(struct packer *packer, struct map *numbers,
			  const struct unwind_range *range)
{
	if (range->kind != UNWIND_BY_RULE)
		return range->kind == UNWIND_OUTERMOST ? TAP_UNWIND_OUTERMOST : TAP_UNWIND_UNCLEAR;

	const char *key = text_hex(packer->arena, &range->rule, sizeof(range->rule));
	uintptr_t number = (uintptr_t)map_get(numbers, key);

	if (!number) {
		number = TAP_UNWIND_FIRST_RULE + numbers->entries.count;
		map_put(packer->arena, numbers, key, (void *)number);
		add_item(packer, TAP_PART_UNWIND_RULES, &range->rule, sizeof(range->rule));
	}
	return (uint32_t)number;
}

static void pack_rules(struct packer *packer)
{
	unwind_range_vec ranges = program_unwind_ranges(packer->image);
	struct map numbers = { 0 };

	VEC_EACH(range, &ranges) {
		if (!is_in_reach(packer, range->start) || !is_in_reach(packer, range->end))
			continue;
		ADD(packer, TAP_PART_UNWIND_ROWS, struct tap_table_row,
		    offset_of(packer, range->start), row_value(packer, &numbers, range));
		if (range + 1 == ranges.items + ranges.count || range[1].start != range->end)
			ADD(packer, TAP_PART_UNWIND_ROWS, struct tap_table_row,
			    offset_of(packer, range->end), TAP_UNWIND_UNKNOWN);
	}
}

static int by_address(const void *left_symbol, const void *right_symbol)
{
	const struct symbol *left = left_symbol, *right = right_symbol;
	int order = (left->address.offset > right->address.offset) -
		    (left->address.offset < right->address.offset);

	return order ?: right->is_function - left->is_function ?: strcmp(left->name, right->name);
}

/* Assembler code may have no size. The next symbol then cuts it short. */
static uint64_t reach_of(const struct packer *packer, const struct symbol *symbol,
			 const struct symbol *end)
{
	uint64_t start = symbol->address.offset, limit = program_section_end(packer->image, start);

	while (symbol < end &&
	       (symbol->address.offset == start || !(symbol->size || symbol->is_function)))
		symbol++;
	return (symbol < end ? smaller(limit, symbol->address.offset) : limit) - start;
}

static void pack_symbols(struct packer *packer)
{
	symbol_vec symbols = image_symbols(packer->image, "*");
	const struct symbol *last = NULL;

	if (symbols.count)
		qsort(symbols.items, symbols.count, sizeof(*symbols.items), by_address);
	VEC_EACH(each, &symbols) {
		const struct symbol *symbol =
			(each->is_function ? image_symbol_at(packer->image, each->address) : NULL)
				?: each;
		uint64_t start = symbol->address.offset;

		if ((!symbol->size && !symbol->is_function) || !is_in_reach(packer, start) ||
		    (last && last->address.offset >= start))
			continue;

		uint64_t size =
			symbol->size ?: reach_of(packer, each, symbols.items + symbols.count);

		ADD(packer, TAP_PART_SYMBOLS, struct tap_user_symbol, offset_of(packer, start),
		    (uint32_t)size,
		    name_offset(packer, symbol_demangle(packer->arena, symbol->name)));
		last = symbol;
	}
}

static void pack_lines(struct packer *packer)
{
	line_run_vec runs = image_line_runs(packer->arena, packer->image, packer->start);

	if (!runs.count)
		return;

	struct packed_lines lines = lines_pack(packer->arena, runs.items->rows, runs.items->count);
	struct inlined_calls inlined = program_inlined_calls(packer->image);

	packer->lines_start = offset_of(packer, runs.items->rows->address.offset);
	packer->parts[TAP_PART_LINE_BLOCKS] = lines.blocks;
	packer->parts[TAP_PART_LINE_ROWS] = lines.rows;
	packer->parts[TAP_PART_LINE_NAMES] = lines.names;
	VEC_EACH(call, &inlined.calls) {
		uint32_t function = name_offset(packer, call->function);

		ADD(packer, TAP_PART_INLINED_CALLS, struct tap_inlined_call, function,
		    name_offset(packer, call->file), call->line, call->outer);
	}
	VEC_EACH(row, &inlined.rows)
		if (is_in_reach(packer, row->address))
			ADD(packer, TAP_PART_INLINE_ROWS, struct tap_table_row,
			    offset_of(packer, row->address), row->call);
}

static struct buffer join_parts(const struct packer *packer)
{
	static const char zeroes[TAP_TABLES_PADDING];
	struct buffer all = { .arena = packer->arena };
	size_t offset = sizeof(struct tap_tables_header);

	add_word(packer, &all, TAP_TABLES_MAGIC);
	add_word(packer, &all, packer->lines_start);
	for (int i = 0; i < TAP_TABLE_PARTS; i++) {
		add_word(packer, &all, offset);
		add_word(packer, &all, packer->parts[i].length);
		offset += (packer->parts[i].length + 3) / 4 * 4;
	}
	for (int i = 0; i < TAP_TABLE_PARTS; i++) {
		buffer_add(&all, packer->parts[i].data, packer->parts[i].length);
		buffer_add(&all, zeroes, -all.length % 4);
	}
	buffer_add(&all, zeroes, sizeof(zeroes));
	return all;
}

struct buffer tables_pack(struct arena *arena, struct image *program, unsigned kinds)
{
	segment_vec segments = program_segments(program);
	struct packer packer = { .arena = arena, .image = program };

	if (segments.count)
		packer.start = segments.items->address;
	for (int i = 0; i < TAP_TABLE_PARTS; i++)
		packer.parts[i].arena = arena;
	VEC_EACH(segment, &segments)
		if (is_in_reach(&packer, segment->address + segment->file_size))
			ADD(&packer, TAP_PART_SEGMENTS, struct tap_table_segment,
			    offset_of(&packer, segment->address), (uint32_t)segment->file_offset,
			    (uint32_t)segment->file_size);
	if (kinds & TAP_TABLES_UNWINDING)
		pack_rules(&packer);
	if (kinds & TAP_TABLES_SYMBOLS)
		pack_symbols(&packer);
	if (kinds & TAP_TABLES_LINES)
		pack_lines(&packer);
	return join_parts(&packer);
}
