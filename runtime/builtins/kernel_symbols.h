// SPDX-License-Identifier: GPL-2.0-or-later
/* What builtins/kernel_symbols offers to builtins/kernel_lines, which few scripts need. */
#pragma once

#include "tap/context.h"

/* The file of an address, or NULL. */
typedef const char *tap_source_finder(unsigned long address, unsigned *line);

/* `find_source` may be NULL. */
void tap_print_kernel_stack(struct tap_context *c, tap_source_finder *find_source);
