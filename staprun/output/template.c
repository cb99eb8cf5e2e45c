// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Strings and decimal numbers, with at most a width, are nearly all that scripts print, and are
 * written here directly. Any other directive goes by itself to the formatter that the kernel uses.
 */
#include "staprun/output/template.h"

#include <stdlib.h>

enum {
	LONGEST_NUMBER = 20,
	WIDEST_DIRECT = 999,
	SHORT = 8 /* so many bytes are copied in one step, whether or not all are wanted */
};

enum way {
	WAY_NONE, /* the piece is only its literal */
	WAY_STRING,
	WAY_DECIMAL,
	WAY_GENERAL,
};

struct piece {
	const char *literal; /* comes after the directive */
	size_t literal_length;
	char short_literal[SHORT];
	size_t room; /* that it needs, beside the length of a string */
	enum way way;
	size_t width;
	bool is_left;
	size_t first_value;
	char *directive; /* for WAY_GENERAL */
};

struct template
{
	struct piece *end;
	struct piece pieces[];
};

/* `at` is the directive's `%`. Returns what follows the directive. */
static const char *read_directive(const char *at, struct piece *piece, size_t *value_count)
{
	size_t length = 1 + strspn(at + 1, "-#+ 0123456789.*l") + 1;
	const char *size = at + 1 + (at[1] == '-');
	char *conversion = (char *)size;
	size_t width = *size >= '1' && *size <= '9' ? strtoul(size, &conversion, 10) : 0;

	piece->first_value = (*value_count)++;
	for (size_t i = 0; i < length; i++)
		*value_count += at[i] == '*';
	if (width <= WIDEST_DIRECT && strchr("sdi", *conversion)) {
		piece->way = *conversion == 's' ? WAY_STRING : WAY_DECIMAL;
		piece->width = width;
		piece->is_left = at[1] == '-';
	} else {
		piece->way = WAY_GENERAL;
		piece->directive = memcpy(allocate(length + 1, 1), at, length);
	}
	return at + length;
}

/* The description has checked that every directive is whole. */
struct template *template_new(const struct print_format *format)
{
	size_t most_pieces = 1, value_count = 0;

	for (const char *at = format->text; (at = strchr(at, '%')); at++)
		most_pieces++;

	struct template *template =
		allocate(1, sizeof *template + most_pieces * sizeof(struct piece));

	template->end = template->pieces;
	for (const char *at = format->text; *at;) {
		struct piece *piece = template->end++;
		bool is_percent_sign = at[0] == '%' && at[1] == '%';

		if (*at == '%' && !is_percent_sign)
			at = read_directive(at, piece, &value_count);
		piece->literal = at + is_percent_sign;
		piece->literal_length = is_percent_sign + strcspn(at + 2 * is_percent_sign, "%");
		if (piece->literal_length <= SHORT)
			memcpy(piece->short_literal, piece->literal, piece->literal_length);
		piece->room = piece->literal_length + piece->width + LONGEST_NUMBER + SHORT;
		at = piece->literal + piece->literal_length;
	}
	return template;
}

void template_free(struct template *template)
{
	for (size_t i = 0; template && template->pieces + i < template->end; i++)
		free(template->pieces[i].directive);
	free(template);
}

/* A record pads its strings to four bytes, and for a short one memcpy() would cost more. */
static inline char *put_string(char *to, const char *from, size_t length)
{
	if (length > 2 * SHORT)
		return mempcpy(to, from, length);
	for (size_t i = 0; i < length; i += 4) {
		memcpy(to + i, from + i, 4);
		__asm__("" : "+r"(i)); /* or the compiler would make that call of it */
	}
	return to + length;
}

static inline char *put_decimal(char *to, int64_t number)
{
	uint64_t rest = number < 0 ? -(uint64_t)number : (uint64_t)number;
	char digits[LONGEST_NUMBER + SHORT], *first = digits + LONGEST_NUMBER;

	/* A 32-bit machine divides a long number slowly. */
	for (; rest > UINT32_MAX; rest /= 10)
		*--first = (char)('0' + rest % 10);

	uint32_t small = rest;

	do
		*--first = (char)('0' + small % 10);
	while (small /= 10);
	if (number < 0)
		*--first = '-';

	size_t length = digits + LONGEST_NUMBER - first;

	if (length > SHORT)
		return mempcpy(to, first, length);
	return (char *)memcpy(to, first, SHORT) + length;
}

static char *pad(const struct piece *piece, char *start, char *end)
{
	size_t length = end - start;

	if (length >= piece->width)
		return end;
	if (!piece->is_left)
		memmove(start + piece->width - length, start, length);
	memset(piece->is_left ? end : start, ' ', piece->width - length);
	return start + piece->width;
}

static __attribute__((noinline)) void add_in_general(const char *directive,
						     const union tap_value *values,
						     bool swaps_bytes, struct buffer *out)
{
	struct tap_text text = { 0 };

	do {
		text = (struct tap_text){ .data = buffer_room(out, text.length),
					  .swaps_bytes = swaps_bytes };
		text.capacity = out->capacity - out->length - 1;
		tap_format(&text, directive, values);
	} while (text.length > text.capacity);
	out->length += text.length;
}

void template_fill(const struct template *template, const union tap_value *values,
		   const size_t *lengths, bool swaps_bytes, struct buffer *out)
{
	for (const struct piece *piece = template->pieces, *end = template->end; piece < end;
	     piece++) {
		const union tap_value *value = &values[piece->first_value];
		char *to;

		if (piece->way == WAY_STRING) {
			size_t length = lengths[piece->first_value];

			to = put_string(buffer_room(out, piece->room + length), value->string,
					length);
		} else if (piece->way == WAY_DECIMAL) {
			to = put_decimal(buffer_room(out, piece->room), value->number);
		} else {
			if (piece->way == WAY_GENERAL)
				add_in_general(piece->directive, value, swaps_bytes, out);
			to = buffer_room(out, piece->room);
		}
		if (piece->width)
			to = pad(piece, out->data + out->length, to);
		if (piece->literal_length > SHORT)
			memcpy(to, piece->literal, piece->literal_length);
		else
			memcpy(to, piece->short_literal, SHORT);
		out->length = to + piece->literal_length - out->data;
	}
}
