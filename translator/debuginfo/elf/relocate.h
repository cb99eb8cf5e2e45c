// SPDX-License-Identifier: GPL-2.0-or-later
/* The DWARF of a relocatable file, which means nothing until its relocations are applied. */
#pragma once

#include <elfutils/libdw.h>

#include "debuginfo/elf/file.h"

/*
 * Lays the sections out one after another, and relocates the DWARF to match. The addresses are in
 * the section headers of dwarf_getelf(). Lasts as long as the arena; NULL after an error.
 */
Dwarf *relocate_dwarf(struct diag *diag, struct elf_file *file);
