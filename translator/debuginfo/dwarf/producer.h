// SPDX-License-Identifier: GPL-2.0-or-later
/* Which language an entry was written in, and how its code was compiled. */
#pragma once

#include "debuginfo/dwarf/file.h"

enum language {
	LANGUAGE_OTHER,
	LANGUAGE_ASSEMBLER,
	LANGUAGE_C,
	LANGUAGE_CXX,
	LANGUAGE_GO,
	LANGUAGE_RUST,
};

/* That of its origin, since link-time optimisation mixes languages in one unit. */
enum language die_language(Dwarf_Die *die);

/* Go lists a function's results among its parameters. */
bool die_is_go_result(Dwarf_Die *die);

struct producer {
	bool is_gcc, is_llvm;
	bool optimises;
	bool has_go_registers; /* Go's convention since 1.17, on some architectures */
};

/* Of the unit that holds the entry. */
const struct producer *die_producer(struct dwarf_file *file, Dwarf_Die *die);
