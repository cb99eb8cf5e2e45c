// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Script strings. A string is a read-only, NUL-terminated `const char *`. A buffer for one has
 * tap_string_size bytes and is never zeroed or copied as a whole. The unit is data/string.
 *
 * A built-in that returns a string takes such a buffer, `out`, after the context. It returns `out`
 * or any string that stays unchanged for the rest of the handler, but never NULL or an argument.
 */
#pragma once

#include "tap/context.h"

#define TAP_BYTE(string, index) ((unsigned char)(string)[index])

unsigned tap_string_length(const char *string);
bool tap_string_equal(const char *a, const char *b);
/* Negative, zero or positive, comparing bytes as unsigned. */
int tap_string_compare(const char *a, const char *b);

/*
 * These return `out`. What does not fit is cut off, and counted in the context. The source may be
 * `out` itself.
 */
char *tap_string_copy(struct tap_context *c, char *out, const char *string);
char *tap_string_append(struct tap_context *c, char *out, const char *string);
/* `left` may be `out`; `right` may be `out` only if `left` is. */
char *tap_string_join(struct tap_context *c, char *out, const char *left, const char *right);

/*
 * Copies at most `size` - 1 bytes and a NUL, and returns how many bytes precede that NUL. It may
 * zero more of the `size` bytes, up to a whole word.
 */
unsigned tap_string_put(char *out, const char *string, unsigned size);

/*
 * Keeps the result of a call that was given `lent` as its buffer: only a string that is there needs
 * copying.
 */
static inline const char *tap_string_keep(struct tap_context *c, char *out, const char *string,
					  const char *lent)
{
	return string == lent ? tap_string_copy(c, out, string) : string;
}
