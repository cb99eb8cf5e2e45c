// SPDX-License-Identifier: GPL-2.0-or-later
/* Sorts the rows of a line table, and divides them by section. */
#include "debuginfo/code/line_runs.h"

#include <stdlib.h>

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

line_run_vec image_line_runs(struct arena *arena, struct image *image, uint64_t lowest)
{
	line_row_vec rows = image_lines(image);
	line_run_vec runs = { 0 };

	if (!rows.count)
		return runs;
	qsort(rows.items, rows.count, sizeof(*rows.items), compare_rows);
	const struct line_row *first = rows.items, *end = first + rows.count;

	while (first < end && first->address.offset < lowest)
		first++;
	for (const struct line_row *next = first; first < end; first = next) {
		while (next < end && !compare_sections(first, next))
			next++;
		VEC_PUSH(arena, &runs, (struct line_run){ first, next - first });
	}
	return runs;
}
