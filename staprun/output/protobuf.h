// SPDX-License-Identifier: GPL-2.0-or-later
/* As much of the Protocol Buffers encoding as a Perfetto trace needs. */
#pragma once

#include "staprun/base/bytes.h"

void protobuf_add_number(struct buffer *out, unsigned field, uint64_t number);

/* Starts a nested message or a string. Returns the place to give to protobuf_close(). */
size_t protobuf_open(struct buffer *out, unsigned field);
void protobuf_close(struct buffer *out, size_t place);

/* The length of the whole fields, all made by protobuf_open() with a number below 16, in `data`. */
size_t protobuf_whole_fields(const char *data, size_t size);
