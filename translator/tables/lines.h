// SPDX-License-Identifier: GPL-2.0-or-later
/* Line rows in the packed form that tap/line_table.h describes. */
#pragma once

#include "common/buffer.h"
#include "debuginfo/image.h"

struct packed_lines {
	struct buffer blocks, rows, names;
};

/* There must be a row. Addresses count from the first's. */
struct packed_lines lines_pack(struct arena *arena, const struct line_row *first, size_t count);
