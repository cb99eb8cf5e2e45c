// SPDX-License-Identifier: GPL-2.0-or-later
/* What staprun adds to buffers: its protocols' numbers and fields, labelled lines, and files. */
#pragma once

#include "common/buffer.h"
#include "common/byte_order.h"
#include "common/descriptor.h"

void bytes_add_little_endian(struct buffer *bytes, uint64_t value, size_t size);

/* Adds text with `prefix`, which may be NULL, at the start of each line. */
void bytes_add_lines(struct buffer *bytes, const char *prefix, const char *text, size_t size);

/* False with errno set. */
bool bytes_read_file(struct buffer *bytes, const char *path);

/* A run of NUL-terminated fields. */
struct fields {
	const char *at, *end;
};

static inline void fields_add(struct buffer *bytes, const char *text)
{
	buffer_add(bytes, text, strlen(text) + 1);
}

static inline struct fields fields_of(const struct buffer *bytes)
{
	const char *text = buffer_text(bytes);

	return (struct fields){ text, text + bytes->length };
}

/* NULL at the end, and from then on. */
const char *fields_next(struct fields *fields);
