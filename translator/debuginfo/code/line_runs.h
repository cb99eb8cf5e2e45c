// SPDX-License-Identifier: GPL-2.0-or-later
/* An image's source lines, sorted for looking addresses up. */
#pragma once

#include "debuginfo/image.h"

/* The rows of one section, in order of address. Of several at one address, the last holds. */
struct line_run {
	const struct line_row *rows;
	size_t count;
};

typedef VEC(struct line_run) line_run_vec;

/* Rows below `lowest` belong to discarded code, and are left out. */
line_run_vec image_line_runs(struct arena *arena, struct image *image, uint64_t lowest);
