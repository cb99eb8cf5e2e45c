// SPDX-License-Identifier: GPL-2.0-or-later
/* What each architecture's ELF files and user-space frames look like. */
#pragma once

#include "target/arch.h"

struct arch_elf {
	const char *arch;
	const char *multiarch; /* Debian's directory for its libraries */

	/* By DWARF number: the assembler's names for each general register, between spaces. */
	const char *const *register_names;
	unsigned register_count;
	bool registers_are_bare_numbers; /* and a marker's constants start with `i` */
	bool marks_constants; /* with `$`, so that a bare number is an address */
	int frame_pointers[2]; /* what a frame may be based on, beside the stack pointer; or -1 */
	int link_register; /* -1 where a call pushes its return address */

	int frame_address_bias; /* how far DWARF's address of a frame is above the caller's stack
				   pointer */

	bool has_thumb; /* an odd function address stands for Thumb code */
	bool has_mapping_symbols; /* $a, $t, $x and $d mark kinds of code and name nothing */
	bool has_local_entries; /* st_other tells where a function is entered once its TOC is set */

	bool small_structs_by_reference; /* a struct of two words is not passed in two registers */
	bool returns_structs_in_memory; /* however small they are */

	unsigned plt_header_size, plt_entry_size; /* 0 if calls do not pass through .plt */
	uint32_t plt_entry_mask, plt_entry_start; /* an entry's first word, where there are gaps */

	/* A program's thread-local block follows a header of this size, or precedes it if 0. */
	int tls_header_size;
	unsigned tls_offset_relocation; /* gives a variable's distance from the thread pointer */

	/* The other architecture whose programs this kernel's uprobes work in, or NULL. */
	const char *probeable_guest;
};

const struct arch_elf *arch_elf(const struct arch *arch);

/* The DWARF number of the register that the assembler calls `name`, or -1. */
int arch_register_named(const struct arch *arch, const char *name, size_t length);
