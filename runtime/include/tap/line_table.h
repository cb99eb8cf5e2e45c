// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Source lines by address, packed to about three bytes a row, in no particular byte order.
 *
 * Rows are in order of address. Each is made of LEB128 numbers: twice the step in address, plus 1
 * if a file follows; the step in line, zigzag-coded; and the file, as one more than its offset in
 * `names`, or 0 where no code is. Rows come in blocks that start afresh from address 0 and line 0,
 * and `blocks` has the position of each as four bytes, the lowest first.
 */
#pragma once

#include "tap/types.h"

enum {
	TAP_LINE_BLOCK_ROWS = 64
};

struct tap_line_table {
	const void *blocks;
	unsigned block_count;
	const void *rows;
	unsigned rows_size;
	const void *names;
	unsigned names_size;
};

static inline uint64_t tap_line_number(const uint8_t **next)
{
	uint64_t number = 0;
	unsigned shift = 0;

	do {
		number |= (uint64_t)(**next & 0x7f) << shift;
		shift += 7;
	} while (*(*next)++ & 0x80);
	return number;
}

static inline const uint8_t *tap_line_block(const struct tap_line_table *table, unsigned block)
{
	const uint8_t *rows = table->rows, *position = (const uint8_t *)table->blocks + 4 * block;

	if (block == table->block_count)
		return rows + table->rows_size;
	return rows +
	       (position[0] | position[1] << 8 | position[2] << 16 | (uint32_t)position[3] << 24);
}

/* The file, or NULL. */
static inline const char *tap_line_find(const struct tap_line_table *table, uint64_t address,
					unsigned *line)
{
	unsigned block = 0;
	uint64_t at = 0, file = 0;

	*line = 0;
	if (!table->block_count)
		return NULL;
	for (unsigned count = table->block_count; count > 1; count -= count / 2) {
		const uint8_t *first = tap_line_block(table, block + count / 2);

		if (tap_line_number(&first) >> 1 <= address)
			block += count / 2;
	}
	for (const uint8_t *next = tap_line_block(table, block),
			   *end = tap_line_block(table, block + 1);
	     next < end;) {
		uint64_t step = tap_line_number(&next);
		uint32_t zigzag = tap_line_number(&next);

		at += step >> 1;
		if (at > address)
			break;
		*line += (zigzag >> 1) ^ -(zigzag & 1);
		if (step & 1)
			file = tap_line_number(&next);
	}
	return file && file <= table->names_size ? (const char *)table->names + file - 1 : NULL;
}
