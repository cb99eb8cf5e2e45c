// SPDX-License-Identifier: GPL-2.0-or-later
/* An ELF file, mapped or decompressed, and checked to be whole. */
#pragma once

#include <gelf.h>

#include "diag/diag.h"

struct elf_file {
	const char *path;
	char *bytes; /* a private copy: writing changes nothing on disk */
	size_t size;
	bool is_mapped;
	Elf *elf;
	GElf_Ehdr header;
	const char *build_id; /* hexadecimal, or NULL */
};

/* Reads .xz, .gz and .zst too. Reports what is wrong with the file and returns NULL. */
struct elf_file *elf_file_open(struct diag *diag, const char *path);

/* The same for a compressed file within a section. `name` is for messages. */
struct elf_file *elf_file_unpack(struct diag *diag, const char *name, const Elf_Data *section);

enum elfutils_job {
	TO_RELOCATE,
	TO_UNWIND
};

/* Has our private copy name a machine for which elfutils can do it; `header` stays true. */
void elf_file_suit_elfutils(const struct elf_file *file, enum elfutils_job job);

/* These return NULL if there is no such section. `header` may be NULL. */
Elf_Scn *elf_section_named(Elf *elf, const char *name, GElf_Shdr *header);
Elf_Scn *elf_section_of_type(Elf *elf, unsigned type, GElf_Shdr *header);
const Elf_Data *elf_section_contents(Elf *elf, const char *name);

/* "" if it has none. */
const char *elf_section_name(Elf *elf, const GElf_Shdr *header);

bool elf_file_has_dwarf(const struct elf_file *file);

/* Gives back the pages that reading has touched, so that a sweep does not hold them all. */
void elf_file_release_pages(const struct elf_file *file, const void *start, size_t length);

/* An unsigned number of at most eight bytes. */
static inline uint64_t number_from_bytes(bool is_big_endian, const void *data, size_t size)
{
	const unsigned char *bytes = data;
	uint64_t number = 0;

	for (size_t i = 0; i < size; i++)
		number = number << 8 | bytes[is_big_endian ? i : size - 1 - i];
	return number;
}
