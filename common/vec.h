// SPDX-License-Identifier: GPL-2.0-or-later
/* Typed, growing arrays in an arena. A zeroed vector is empty. */
#pragma once

#include <string.h>

#include "common/arena.h"

#define VEC(type)                \
	struct {                 \
		type *items;     \
		size_t count;    \
		size_t capacity; \
	}

static inline void *vec_grow(struct arena *arena, void *items, size_t *capacity, size_t item_size)
{
	size_t old_size = *capacity * item_size;

	*capacity = *capacity ? *capacity * 2 : 4;
	void *grown = arena_alloc(arena, *capacity * item_size);

	return items ? memcpy(grown, items, old_size) : grown;
}

/* The item is evaluated first, so it may itself add to the vector. */
#define VEC_PUSH(arena, vec, ...)                                                                  \
	do {                                                                                       \
		__auto_type pushed_to = (vec);                                                     \
		typeof(*pushed_to->items) pushed = (__VA_ARGS__);                                  \
		if (pushed_to->count == pushed_to->capacity)                                       \
			pushed_to->items = vec_grow(arena, pushed_to->items, &pushed_to->capacity, \
						    sizeof(typeof(pushed)));                       \
		pushed_to->items[pushed_to->count++] = pushed;                                     \
	} while (0)

/* Declares `item` as a pointer to each element. The vector must not grow meanwhile. */
#define VEC_EACH(item, vec) \
	for (__auto_type item = (vec)->items; item && item < (vec)->items + (vec)->count; item++)

typedef VEC(const char *) string_vec;
