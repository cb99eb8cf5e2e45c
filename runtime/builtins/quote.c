// SPDX-License-Identifier: GPL-2.0-or-later
/* Strings and buffers written with C escapes, so that any bytes print safely on one line. */
#include <linux/kernel.h>
#include <linux/string.h>

#include "tap/context.h"

enum {
	TAP_LONGEST_ESCAPE = sizeof("\\U0010ffff")
};

/* The length of the valid UTF-8 character of several bytes at `text`, or 0. */
static size_t tap_decode_utf8(const uint8_t *text, size_t length, uint32_t *code)
{
	size_t size = text[0] >= 0xf0 ? 4 : text[0] >= 0xe0 ? 3 : 2;

	if (text[0] < 0xc2 || text[0] > 0xf4 || size > length)
		return 0;
	*code = text[0] & 0x7f >> size;
	for (size_t i = 1; i < size; i++) {
		if (text[i] >> 6 != 2)
			return 0;
		*code = *code << 6 | (text[i] & 0x3f);
	}
	return *code >= (size == 4   ? 0x10000
			 : size == 3 ? 0x800
				     : 0x80) &&
			       *code <= 0x10ffff
		       ? size
		       : 0;
}

/* Writes the first character of `text` to `escape`, and returns how many bytes it took. */
static size_t tap_escape(char *escape, const uint8_t *text, size_t length, bool is_buffer)
{
	uint8_t byte = text[0];
	uint32_t code;
	size_t size = is_buffer ? 0 : tap_decode_utf8(text, length, &code);

	memset(escape, 0, TAP_LONGEST_ESCAPE);
	if (size)
		sprintf(escape, code > 0xffff ? "\\U%08X" : "\\u%04X", code);
	else if (byte == '"' || byte == '\\')
		sprintf(escape, "\\%c", byte);
	else if (byte >= '\a' && byte <= '\r')
		sprintf(escape, "\\%c", "abtnvfr"[byte - '\a']);
	else if (byte < ' ' || byte > '~')
		sprintf(escape, byte ? "\\%03o" : "\\%o", byte);
	else
		escape[0] = byte;
	return size ?: 1;
}

struct tap_quoting {
	const char *text;
	size_t length;
	int64_t limit; /* on the result; 0 for that of a string */
	bool is_quoted, is_buffer;
};

static const char *tap_quote(char *out, struct tap_quoting q)
{
	static const char cut_mark[] = "\"...";
	size_t most = tap_string_size - 1, used = 0, taken = 0, cut_at;

	if (q.is_quoted && most < sizeof(cut_mark))
		return "";
	if (q.limit > 0)
		most = clamp_t(int64_t, q.limit, q.is_quoted ? sizeof(cut_mark) : 0, most);
	if (q.is_quoted)
		out[used++] = '"';
	for (cut_at = used; taken < q.length;) {
		char escape[TAP_LONGEST_ESCAPE];
		size_t size = tap_escape(escape, q.text + taken, q.length - taken, q.is_buffer);
		size_t length = strlen(escape);

		if (used + length + q.is_quoted > most)
			break;
		memcpy(out + used, escape, length);
		used += length;
		taken += size;
		if (used + strlen(cut_mark) <= most)
			cut_at = used;
	}
	if (q.is_quoted && taken < q.length)
		strcpy(out + cut_at, cut_mark);
	else
		strcpy(out + used, q.is_quoted ? "\"" : "");
	return out;
}

const char *tap_fn_text_strn(struct tap_context *c, char *out, const char *input, int64_t limit,
			     int64_t quoted)
{
	return tap_quote(out, (struct tap_quoting){ input, strlen(input), limit, quoted });
}

/* A negative `count` reads up to the NUL, or as much of a buffer as could be shown. */
const char *tap_fn___quote_memory(struct tap_context *c, char *out, int64_t space, int64_t address,
				  int64_t count, int64_t limit, int64_t is_buffer)
{
	long length = min_t(uint64_t, count, min_t(size_t, tap_string_size, TAP_SCRATCH_SIZE - 1));

	if (!is_buffer)
		length = tap_peek_string(space, c->scratch, address, length + 1);
	else if (!tap_peek(space, c->scratch, address, length))
		length = -1;
	if (length == TAP_SCRATCH_SIZE - 1)
		tap_note_truncation(c);
	if (length >= 0)
		return tap_quote(
			out, (struct tap_quoting){ c->scratch, length, limit, true, is_buffer });
	tap_fail(c, "read fault at %s address 0x%llx", space == TAP_USER ? "user" : "kernel",
		 address);
	return "";
}
