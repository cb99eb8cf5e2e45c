// SPDX-License-Identifier: GPL-2.0-or-later
/* Hands out the addresses of a script's memory, from the bottom up. */
#include "backend/bpf/code/memory.h"

#include <endian.h>

#include "common/text.h"
#include "tap/bpf.h"

uint64_t memory_zeros(struct memory *memory, uint64_t size)
{
	uint64_t address = memory->end;

	/* Whoever finishes the script refuses a memory that is too large. */
	memory->end += (smaller(size, UINT64_C(1) << 48) + 7) / 8 * 8;
	return address;
}

static uint64_t add_bytes(struct memory *memory, const void *bytes, size_t size, bool is_constant)
{
	struct chunk *last =
		memory->chunks.count ? &memory->chunks.items[memory->chunks.count - 1] : NULL;
	uint64_t address = memory_zeros(memory, size);

	if (!last || last->address + last->bytes.length != address ||
	    last->is_constant != is_constant) {
		VEC_PUSH(memory->arena, &memory->chunks,
			 (struct chunk){ address, { .arena = memory->arena }, is_constant });
		last = &memory->chunks.items[memory->chunks.count - 1];
	}
	buffer_add(&last->bytes, bytes, size);
	buffer_add(&last->bytes, (const char[8]){ 0 }, memory->end - address - size);
	return address;
}

uint64_t memory_variable(struct memory *memory, const void *bytes, size_t size)
{
	return add_bytes(memory, bytes, size, false);
}

uint64_t memory_constant(struct memory *memory, const void *bytes, size_t size)
{
	const char *key = text_hex(memory->arena, bytes, size);
	uintptr_t address = (uintptr_t)map_get(&memory->constants, key);

	if (!address) {
		address = add_bytes(memory, bytes, size, true);
		map_put(memory->arena, &memory->constants, key, (void *)address);
	}
	return address;
}

uint64_t memory_string(struct memory *memory, const char *text)
{
	return text && *text ? memory_constant(memory, text, strlen(text) + 1) : 0;
}

uint64_t memory_record(struct memory *memory, const void *words, size_t size, bool is_constant)
{
	uint64_t *copy = arena_copy(memory->arena, words, size);

	for (size_t i = 0; i < size / sizeof(*copy); i++)
		copy[i] = htole64(copy[i]);
	return (is_constant ? memory_constant : memory_variable)(memory, copy, size);
}

bool memory_read(const struct memory *memory, uint64_t address, unsigned size, uint64_t *value)
{
	*value = 0;
	if (address <= TAP_BPF_RUN_ADDRESS - size)
		return true;
	VEC_EACH(chunk, &memory->chunks) {
		if (!chunk->is_constant || address - chunk->address >= chunk->bytes.length ||
		    address + size > chunk->address + chunk->bytes.length)
			continue;
		memcpy(value, chunk->bytes.data + (address - chunk->address), size);
		*value = le64toh(*value);
		return true;
	}
	return false;
}
