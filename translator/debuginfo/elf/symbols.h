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

/* Mapping symbols, the assembler's labels, and the padding before functions. */
bool symbol_is_noise(const struct arch_elf *elf, const char *name);

/* A name without the suffix that the compiler has added to it. */
const char *symbol_stem(struct arena *arena, const char *name);

/* "f" for f.isra.0, and "n::f" for _ZN1n1fEv. */
const char *symbol_source_name(struct arena *arena, const struct symbol *symbol);

/* How many parameters a C++ symbol names, with `...` but without `this`; -1 if it is malformed. */
int symbol_parameter_count(const char *name);

/* Whether the compiler has given the symbol a suffix, and so is free to move its arguments. */
bool symbol_is_clone(struct image_state *image, const struct symbol *symbol);

/* Go's names begin with their package and a dot. A program in Go may hold C as well. */
bool symbol_is_go(struct image_state *image, const struct symbol *symbol);

bool address_equal(struct image_address left, struct image_address right);
int address_compare(struct image_address left, struct image_address right);
