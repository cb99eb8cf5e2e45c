// SPDX-License-Identifier: GPL-2.0-or-later
/* A format that has been taken apart once, so that each print of it is quick. */
#pragma once

#include "staprun/base/description.h"
#include "tap/format.h"

struct template;

struct template *template_new(const struct print_format *format);
void template_free(struct template *template);

/*
 * Adds what tap_format() would. `lengths` are those of the values that are strings, which must be
 * padded to a multiple of four bytes.
 */
void template_fill(const struct template *template, const union tap_value *values,
		   const size_t *lengths, bool swaps_bytes, struct buffer *out);
