// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Finds the tables of programs and libraries: in the compiled file if the script named that build,
 * and otherwise from the tap that started the run, which may ask for the file.
 */
#pragma once

#include "common/elf_identity.h"
#include "staprun/base/bytes.h"

#include <limits.h>

struct table_finder {
	int link; /* to tap, or -1 */
	struct fields carried; /* by the compiled file, which must last */
	int kinds;
	bool has_lost_link;
};

/* Adds those of an open file to `tables`, which is empty. False if none can be had. */
bool tables_find(struct table_finder *finder, int file, const struct elf_identity *identity,
		 struct buffer *tables);
void path_of_descriptor(int file, char path[PATH_MAX]);
