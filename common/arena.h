// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Memory that lives as long as one compilation. Nothing in it is freed singly, and allocation
 * never fails: running out of memory ends the program.
 */
#pragma once

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define ARRAY_LENGTH(array) (sizeof(array) / sizeof((array)[0]))
#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, format_index + 1)))
#define UNUSED __attribute__((unused))

static inline uint64_t larger(uint64_t a, uint64_t b)
{
	return a > b ? a : b;
}

static inline uint64_t smaller(uint64_t a, uint64_t b)
{
	return a < b ? a : b;
}

/* For the little that must be freed singly, with free(). These too end the program on failure. */
void *allocate(size_t count, size_t size); /* zeroed */
void *require_memory(void *memory);

struct arena;

struct arena *arena_new(void);
void arena_free(struct arena *arena);

/* Runs when the arena is freed, latest first: for descriptors, mappings and library handles. */
void arena_on_free(struct arena *arena, void (*cleanup)(void *), void *data);

/* Zeroed, and aligned for any type. */
void *arena_alloc(struct arena *arena, size_t size) __attribute__((returns_nonnull));
void *arena_copy(struct arena *arena, const void *data, size_t size);
char *arena_strdup(struct arena *arena, const char *text);
char *arena_strndup(struct arena *arena, const char *text, size_t length);
char *arena_printf(struct arena *arena, const char *format, ...) PRINTF_LIKE(2);
char *arena_vprintf(struct arena *arena, const char *format, va_list arguments);

#define ARENA_NEW(arena, type) ((type *)arena_alloc(arena, sizeof(type)))
#define ARENA_ARRAY(arena, type, count) ((type *)arena_alloc(arena, sizeof(type) * (count)))
