// SPDX-License-Identifier: GPL-2.0-or-later
/* Packs an image's source lines for the runtime, which reads them with tap/line_table.h. */
#pragma once

#include "provider/provider.h"

struct line_table {
	struct image_address start; /* the table's addresses count from here */
	const struct datum *record; /* a struct tap_line_table */
};

typedef VEC(struct line_table) line_table_vec;

/* One for each section. Rows below `lowest` belong to discarded code. `rows` gets sorted. */
line_table_vec line_tables_pack(struct arena *arena, line_row_vec *rows, uint64_t lowest);
