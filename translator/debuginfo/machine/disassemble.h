// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Machine code as the assembler writes it. Capstone's text is the same from one release to the
 * next, whereas its tables of operands are not, so the rest of this folder reads the text.
 */
#pragma once

#include "debuginfo/image.h"

struct assembly {
	uint64_t address;
	unsigned size;
	uint32_t encoding; /* its first bytes, as a little-endian load gives them */
	bool is_thumb;
	char mnemonic[32], operands[160];
	char text[192]; /* both, with a space between them */
};

/* False if the bytes are no instruction that is known, or the architecture has no decoder. */
bool disassemble(struct image *image, struct image_address address, bool is_thumb,
		 struct assembly *assembly);

/* The bytes from an address to the end of its section of code, or NULL. */
const unsigned char *code_bytes(struct image *image, struct image_address address, size_t *length);
