// SPDX-License-Identifier: GPL-2.0-or-later
/* Reads ELF notes, which may be damaged or in either byte order. */
#include "common/build_id.h"

#include <elf.h>

#include "common/byte_order.h"
#include "common/text.h"

const char *build_id_in_notes(struct arena *arena, bool is_big_endian, const char *notes,
			      size_t length)
{
	for (uint64_t at = 0; at + sizeof(Elf32_Nhdr) <= length;) {
		uint64_t name_size = load32(notes + at, is_big_endian);
		uint64_t size = load32(notes + at + 4, is_big_endian);
		uint64_t name = at + sizeof(Elf32_Nhdr);
		uint64_t data = name + (name_size + 3) / 4 * 4;

		if (data + size > length)
			break;
		if (load32(notes + at + 8, is_big_endian) == NT_GNU_BUILD_ID && name_size == 4 &&
		    memcmp(notes + name, "GNU", 4) == 0)
			return text_hex(arena, notes + data, size);
		at = data + (size + 3) / 4 * 4;
	}
	return NULL;
}
