// SPDX-License-Identifier: GPL-2.0-or-later
/* Sorts line rows and writes them in the packed form that tap/line_table.h describes. */
#include "provider/line_table.h"

#include <stdlib.h>

#include "common/text.h"
#include "tap/line_table.h"

struct packer {
	struct buffer blocks, rows, names;
	struct map name_numbers;
	unsigned row_count;
	uint64_t address;
	const char *file;
	unsigned line;
};

static int compare_sections(const struct line_row *a, const struct line_row *b)
{
	if (a->address.section == b->address.section)
		return 0;
	return strcmp(a->address.section ? a->address.section : "",
		      b->address.section ? b->address.section : "");
}

/* Where one sequence ends at the start of the next, the start must win, and so comes last. */
static int compare_rows(const void *left, const void *right)
{
	const struct line_row *a = left, *b = right;
	int order = compare_sections(a, b);

	if (order)
		return order;
	if (a->address.offset != b->address.offset)
		return a->address.offset < b->address.offset ? -1 : 1;
	return (a->file != NULL) - (b->file != NULL);
}

static void add_number(struct buffer *out, uint64_t number)
{
	for (; number >= 0x80; number >>= 7)
		buffer_add_char(out, (char)(number | 0x80));
	buffer_add_char(out, (char)number);
}

static uintptr_t file_number(struct packer *packer, const char *file)
{
	uintptr_t number = file ? (uintptr_t)map_get(&packer->name_numbers, file) : 0;

	if (file && !number) {
		number = packer->names.length + 1;
		buffer_add(&packer->names, file, strlen(file) + 1);
		map_put(packer->names.arena, &packer->name_numbers, file, (void *)number);
	}
	return number;
}

static void add_row(struct packer *packer, uint64_t address, const char *file, unsigned line)
{
	if (packer->row_count && file == packer->file && line == packer->line)
		return;
	bool starts_block = packer->row_count++ % TAP_LINE_BLOCK_ROWS == 0;
	bool names_file = starts_block || file != packer->file;

	if (starts_block) {
		for (unsigned shift = 0; shift < 32; shift += 8)
			buffer_add_char(&packer->blocks, (char)(packer->rows.length >> shift));
		packer->address = packer->line = 0;
	}
	uint32_t step = line - packer->line;

	add_number(&packer->rows, (address - packer->address) << 1 | names_file);
	add_number(&packer->rows, (uint32_t)(step << 1 ^ -(step >> 31)));
	if (names_file)
		add_number(&packer->rows, file_number(packer, file));
	packer->address = address;
	packer->file = file;
	packer->line = line;
}

static void set_bytes(struct datum *record, const char *field, const struct buffer *bytes)
{
	datum_set(bytes->arena, record, field,
		  datum_bytes(bytes->arena, buffer_text(bytes), bytes->length));
}

static struct line_table pack_section(struct arena *arena, const struct line_row *first,
				      const struct line_row *end)
{
	struct packer packer = { .blocks.arena = arena, .rows.arena = arena, .names.arena = arena };
	struct datum *record = datum_record(arena, "tap/line_table.h", "struct tap_line_table");

	for (const struct line_row *row = first; row < end; row++)
		if (row + 1 == end || row[1].address.offset != row->address.offset)
			add_row(&packer, row->address.offset - first->address.offset, row->file,
				row->line);
	/* The last line must not stretch over whatever follows it in memory. */
	add_row(&packer, end[-1].address.offset - first->address.offset + 1, NULL, packer.line);
	set_bytes(record, "blocks", &packer.blocks);
	datum_set_number(arena, record, "block_count", packer.blocks.length / sizeof(uint32_t));
	set_bytes(record, "rows", &packer.rows);
	datum_set_number(arena, record, "rows_size", packer.rows.length);
	set_bytes(record, "names", &packer.names);
	return (struct line_table){ first->address, record };
}

line_table_vec line_tables_pack(struct arena *arena, line_row_vec *rows, uint64_t lowest)
{
	line_table_vec tables = { 0 };

	if (!rows->count)
		return tables;
	qsort(rows->items, rows->count, sizeof(*rows->items), compare_rows);
	const struct line_row *first = rows->items, *end = first + rows->count;

	while (first < end && first->address.offset < lowest)
		first++;
	for (const struct line_row *next = first; first < end; first = next) {
		while (next < end && !compare_sections(first, next))
			next++;
		VEC_PUSH(arena, &tables, pack_section(arena, first, next));
	}
	return tables;
}
