// SPDX-License-Identifier: GPL-2.0-or-later
/* The kernel's symbols in a System.map or /proc/kallsyms, read only as they are needed. */
#pragma once

#include "debuginfo/elf/symbols.h"

struct listing;

/* NULL for a stub, or a list with its addresses hidden. */
struct listing *listing_open(struct image_state *image, const char *path);

/* In the order of their addresses. A symbol has the same place in memory however it is found. */
symbol_vec listing_all(struct listing *listing);

/* Every symbol with the stem of this name, and perhaps a few others. */
symbol_pointer_vec listing_named(struct listing *listing, const char *name);

/* The symbols that share the last address which is not above this one. */
symbol_vec listing_before(struct listing *listing, uint64_t address);
