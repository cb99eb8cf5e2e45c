// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Encodes Protocol Buffers. A nested length always takes four bytes, which the encoding allows, so
 * it can be filled in afterwards.
 */
#include "staprun/output/protobuf.h"

enum {
	WIRE_NUMBER = 0,
	WIRE_BYTES = 2,
	LENGTH_SIZE = 4
};

static void add_varint(struct buffer *out, uint64_t number)
{
	do {
		bytes_add_little_endian(out, (number & 0x7f) | (number > 0x7f ? 0x80 : 0), 1);
		number >>= 7;
	} while (number);
}

void protobuf_add_number(struct buffer *out, unsigned field, uint64_t number)
{
	add_varint(out, field << 3 | WIRE_NUMBER);
	add_varint(out, number);
}

size_t protobuf_open(struct buffer *out, unsigned field)
{
	add_varint(out, field << 3 | WIRE_BYTES);
	bytes_add_little_endian(out, 0, LENGTH_SIZE);
	return out->length;
}

void protobuf_close(struct buffer *out, size_t place)
{
	size_t length = out->length - place;
	for (int i = 0; i < LENGTH_SIZE; i++)
		out->data[place - LENGTH_SIZE + i] =
			(length >> 7 * i & 0x7f) | (i + 1 < LENGTH_SIZE ? 0x80 : 0);
}

size_t protobuf_whole_fields(const char *data, size_t size)
{
	size_t whole = 0;
	while (size - whole > LENGTH_SIZE) {
		size_t length = 1 + LENGTH_SIZE;
		for (int i = 0; i < LENGTH_SIZE; i++)
			length += (size_t)(data[whole + 1 + i] & 0x7f) << 7 * i;
		if (length > size - whole)
			break;
		whole += length;
	}
	return whole;
}
