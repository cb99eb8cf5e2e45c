// SPDX-License-Identifier: GPL-2.0-or-later
/* Reads ELF's headers, of either class and byte order, without libelf, which a board lacks. */
#pragma once

#include <elf.h>
#include <stddef.h>

#include "common/byte_order.h"

struct elf_format {
	bool is_wide, is_big_endian;
};

static inline struct elf_format elf_format_of(const char *file_header)
{
	return (struct elf_format){ file_header[EI_CLASS] == ELFCLASS64,
				    file_header[EI_DATA] == ELFDATA2MSB };
}

static inline uint64_t elf_load(struct elf_format format, const char *from, size_t size)
{
	return size == 2   ? load16(from, format.is_big_endian)
	       : size == 4 ? load32(from, format.is_big_endian)
			   : load64(from, format.is_big_endian);
}

#define ELF_FIELD_OF(format, header, type, field) \
	elf_load(format, (header) + offsetof(type, field), sizeof(((type *)0)->field))

/* `type` has no class in its name: Ehdr, say. */
#define ELF_FIELD(format, header, type, field)                                \
	((format).is_wide ? ELF_FIELD_OF(format, header, Elf64_##type, field) \
			  : ELF_FIELD_OF(format, header, Elf32_##type, field))
