// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A script's memory as it is before the run: constants, tables and first values. The rest is zeros,
 * and takes no room in the compiled file.
 */
#pragma once

#include "common/buffer.h"
#include "common/map.h"

struct chunk {
	uint64_t address;
	struct buffer bytes;
	bool is_constant;
};

struct memory {
	struct arena *arena;
	uint64_t end;
	VEC(struct chunk) chunks; /* in order of address */
	struct map constants; /* by their bytes, to their addresses */
};

/* Each of these returns an address, which is a multiple of eight. */
uint64_t memory_zeros(struct memory *memory, uint64_t size);
uint64_t memory_variable(struct memory *memory, const void *bytes, size_t size);
/* Equal constants share an address. */
uint64_t memory_constant(struct memory *memory, const void *bytes, size_t size);
uint64_t memory_string(struct memory *memory, const char *text);

/* The same for records, which are made of words in this machine's byte order. */
uint64_t memory_record(struct memory *memory, const void *words, size_t size, bool is_constant);

/* False unless those bytes are part of a constant. */
bool memory_read(const struct memory *memory, uint64_t address, unsigned size, uint64_t *value);
