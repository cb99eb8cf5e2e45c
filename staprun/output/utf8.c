// SPDX-License-Identifier: GPL-2.0-or-later
/* Scripts' strings are any bytes, but the structured formats hold Unicode. */
#include "staprun/output/writer.h"

size_t utf8_length(const char *text, size_t size)
{
	static const uint32_t least[] = { 0, 0, 0x80, 0x800, 0x10000 };
	uint8_t first = *text;
	size_t length = first < 0x80   ? 1
			: first < 0xc0 ? 0
			: first < 0xe0 ? 2
			: first < 0xf0 ? 3
			: first < 0xf8 ? 4
				       : 0;
	if (length < 2 || length > size)
		return length == 1;
	uint32_t point = first & 0x7f >> length;
	for (size_t i = 1; i < length; i++) {
		if ((text[i] & 0xc0) != 0x80)
			return 0;
		point = point << 6 | (text[i] & 0x3f);
	}
	bool is_surrogate = point >= 0xd800 && point < 0xe000;
	return point >= least[length] && point <= 0x10ffff && !is_surrogate ? length : 0;
}

void add_as_utf8(struct buffer *out, const char *text, size_t size)
{
	for (size_t at = 0, length; at < size; at += length ?: 1) {
		length = text[at] ? utf8_length(text + at, size - at) : 0;
		if (length)
			buffer_add(out, text + at, length);
		else
			buffer_printf(out, "\\x%02x", (uint8_t)text[at]);
	}
}
