// SPDX-License-Identifier: GPL-2.0-or-later
/* Writes line rows in the packed form that tap/line_table.h describes. */
#include "tables/lines.h"

#include "tap/line_table.h"

struct packer {
	struct buffer blocks, rows, names;
	struct map name_numbers;
	unsigned row_count;
	uint64_t address;
	const char *file;
	unsigned line;
};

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

struct packed_lines lines_pack(struct arena *arena, const struct line_row *first, size_t count)
{
	const struct line_row *end = first + count;
	struct packer packer = { .blocks.arena = arena, .rows.arena = arena, .names.arena = arena };

	for (const struct line_row *row = first; row < end; row++)
		if (row + 1 == end || row[1].address.offset != row->address.offset)
			add_row(&packer, row->address.offset - first->address.offset, row->file,
				row->line);
	/* The last line must not stretch over whatever follows it in memory. */
	add_row(&packer, end[-1].address.offset - first->address.offset + 1, NULL, packer.line);
	return (struct packed_lines){ packer.blocks, packer.rows, packer.names };
}
