// SPDX-License-Identifier: GPL-2.0-or-later
/* A bump allocator over a list of chunks. */
#include "common/arena.h"

#include <errno.h>
#include <stdalign.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
	CHUNK_SIZE = 256 * 1024
};

struct chunk {
	struct chunk *next;
	max_align_t data[];
};

struct cleanup {
	struct cleanup *next;
	void (*run)(void *);
	void *data;
};

struct arena {
	struct chunk *chunks;
	struct cleanup *cleanups;
	char *free_space;
	size_t free_size;
};

void *require_memory(void *memory)
{
	if (!memory) {
		fprintf(stderr, "%s: error: out of memory\n", program_invocation_short_name);
		exit(EXIT_FAILURE);
	}
	return memory;
}

void *allocate(size_t count, size_t size)
{
	return require_memory(calloc(count ? count : 1, size));
}

struct arena *arena_new(void)
{
	return allocate(1, sizeof(struct arena));
}

void arena_free(struct arena *arena)
{
	for (struct cleanup *cleanup = arena->cleanups; cleanup; cleanup = cleanup->next)
		cleanup->run(cleanup->data);
	while (arena->chunks) {
		struct chunk *chunk = arena->chunks;

		arena->chunks = chunk->next;
		free(chunk);
	}
	free(arena);
}

void arena_on_free(struct arena *arena, void (*cleanup)(void *), void *data)
{
	struct cleanup *entry = ARENA_NEW(arena, struct cleanup);

	*entry = (struct cleanup){ arena->cleanups, cleanup, data };
	arena->cleanups = entry;
}

static void *add_chunk(struct arena *arena, size_t size)
{
	struct chunk *chunk = allocate(1, sizeof(*chunk) + size);

	chunk->next = arena->chunks;
	arena->chunks = chunk;
	return chunk->data;
}

void *arena_alloc(struct arena *arena, size_t size)
{
#ifdef __SANITIZE_ADDRESS__
	/* A block of its own lets the sanitizer see overruns. */
	return add_chunk(arena, size);
#endif
	if (size > CHUNK_SIZE / 4)
		return add_chunk(arena, size);
	size = (size + alignof(max_align_t) - 1) & -alignof(max_align_t);
	if (size >= arena->free_size) {
		arena->free_space = add_chunk(arena, CHUNK_SIZE);
		arena->free_size = CHUNK_SIZE;
	}
	arena->free_space += size;
	arena->free_size -= size;
	return arena->free_space - size;
}

void *arena_copy(struct arena *arena, const void *data, size_t size)
{
	void *copy = arena_alloc(arena, size);

	return size ? memcpy(copy, data, size) : copy;
}

char *arena_strdup(struct arena *arena, const char *text)
{
	return arena_copy(arena, text, strlen(text) + 1);
}

char *arena_strndup(struct arena *arena, const char *text, size_t length)
{
	length = strnlen(text, length);
	return memcpy(arena_alloc(arena, length + 1), text, length);
}

char *arena_vprintf(struct arena *arena, const char *format, va_list arguments)
{
	char small[256];
	va_list again;

	va_copy(again, arguments);
	int length = vsnprintf(small, sizeof(small), format, arguments);
	size_t size = length < 0 ? 1 : (size_t)length + 1;
	char *text = arena_alloc(arena, size);

	if (size <= sizeof(small))
		memcpy(text, small, size - 1);
	else
		vsnprintf(text, size, format, again);
	va_end(again);
	return text;
}

char *arena_printf(struct arena *arena, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	char *text = arena_vprintf(arena, format, arguments);
	va_end(arguments);
	return text;
}
