// SPDX-License-Identifier: GPL-2.0-or-later
/* The line tables of the kernel and of modules, for builtins/kernel_lines. */
#pragma once

#include "tap/line_table.h"

/* The table's addresses count from this section and offset: see tap/images.h. */
struct tap_section_lines {
	unsigned section;
	uint64_t offset;
	const struct tap_line_table *table;
};

struct tap_kernel_lines {
	const struct tap_section_lines *sections;
	unsigned count;
};

extern const struct tap_kernel_lines tap_kernel_lines;
