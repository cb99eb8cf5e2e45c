// SPDX-License-Identifier: GPL-2.0-or-later
/* Stacks as strings, for the kernel's and for user space's. */
#pragma once

#include <linux/kernel.h>
#include <linux/string.h>

#include "tap/context.h"

/* Reads the next address from a string such as backtrace() makes. */
static inline bool tap_stack_text_next(const char **text, unsigned long *address)
{
	const char *start = skip_spaces(*text);
	char *end;

	*address = simple_strtoull(start, &end, 16);
	*text = end;
	return end != start;
}

/* Half an address or half a name would mislead, so a piece goes in whole or not at all. */
static inline bool tap_stack_text_append(struct tap_context *c, char *out, size_t *length,
					 const char *piece)
{
	size_t added = strlen(piece);

	if (*length + added >= tap_string_size) {
		tap_note_truncation(c);
		return false;
	}
	memcpy(out + *length, piece, added + 1);
	*length += added;
	return true;
}
