// SPDX-License-Identifier: GPL-2.0-or-later
/* Reading kernel structures through pointers that came from a script, and so may point anywhere. */
#pragma once

#include <linux/string.h>

#include "tap/context.h"

static inline void *tap_pointer(int64_t address)
{
	return (void *)(unsigned long)address;
}

static inline int64_t tap_address(const volatile void *pointer)
{
	return (unsigned long)pointer;
}

static __maybe_unused noinline void tap_fetch(struct tap_context *c, void *to, int64_t from,
					      size_t size)
{
	if (tap_peek(TAP_KERNEL, to, from, size))
		return;
	memset(to, 0, size);
	if (c)
		tap_fail(c, "read fault at kernel address 0x%llx", from);
}

/* The value of `place`. On a fault it is 0, and an error is raised unless `c` is NULL. */
#define TAP_FETCH(c, place)                                                                \
	({                                                                                 \
		union {                                                                    \
			char bytes[sizeof(place)];                                         \
			typeof(place) value;                                               \
		} fetched;                                                                 \
		tap_fetch(c, fetched.bytes, tap_address(&(place)), sizeof(fetched.bytes)); \
		fetched.value;                                                             \
	})

/* Copies the string at `from` into `out`, or raises an error. */
static inline const char *tap_fetch_string(struct tap_context *c, char *out, const void *from,
					   size_t size)
{
	if (tap_peek_string(TAP_KERNEL, out, tap_address(from),
			    min_t(size_t, size, tap_string_size)) < 0)
		tap_fail(c, "read fault at kernel address 0x%llx", tap_address(from));
	return out;
}
