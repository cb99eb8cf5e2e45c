// SPDX-License-Identifier: GPL-2.0-or-later
/* An image's symbol table, as the rest of debuginfo uses it. */
#pragma once

#include "debuginfo/image_state.h"

typedef VEC(const struct symbol *) symbol_pointer_vec;

bool image_has_symbols(struct image_state *image);

/* Functions whose symbol, source name or demangled name matches. */
symbol_pointer_vec function_symbols(struct image_state *image, const char *pattern);

/* Anything but a function; a global one if there are several. NULL if there is none. */
const struct symbol *data_symbol(struct image_state *image, const char *name);

/* "f" for f.isra.0, and "n::f" for _ZN1n1fEv. */
const char *symbol_source_name(struct arena *arena, const struct symbol *symbol);

/* Whether the compiler has given the symbol a suffix, and so is free to move its arguments. */
bool symbol_is_clone(const struct symbol *symbol);

bool address_equal(struct image_address left, struct image_address right);
int address_compare(struct image_address left, struct image_address right);
