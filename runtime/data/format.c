// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * printf as scripts know it. It differs from C's in small ways that scripts' output depends on:
 * the prefixes of `#` apply to zero too, and %b, %m and %M exist. It needs no library and does no
 * 64-bit division, so that it runs in 32-bit kernels.
 */
#include "tap/format.h"

enum {
	UNSET = -1,
	MAX_FIELD = 8192, /* bounds the work that a `*` can ask for */
	MAX_DIGITS = 22, /* of 64 bits in octal */
};

struct directive {
	bool left, zero, alternate;
	bool precision_is_value; /* written as `.*` */
	char sign; /* shown before a number that is not negative, or 0 */
	int width, precision;
	char conversion;
};

void tap_text_add(struct tap_text *out, const char *bytes, size_t length)
{
	size_t room = out->length < out->capacity ? out->capacity - out->length : 0;
	size_t stored = length < room ? length : room;

	for (size_t i = 0; i < stored; i++)
		out->data[out->length + i] = bytes[i];
	for (size_t i = stored; i < length; i++)
		out->unstored_newlines += bytes[i] == '\n';
	out->length += length;
}

void tap_text_add_string(struct tap_text *out, const char *string)
{
	for (; *string; string++)
		tap_text_add_char(out, *string);
}

/* Returns the remainder. */
static unsigned divide_by_ten(uint64_t *number)
{
	uint64_t dividend = *number;

	if (sizeof(long) == sizeof(dividend) || dividend >> 32 == 0) {
		*number = (unsigned long)dividend / 10;
		return (unsigned long)dividend % 10;
	}

	/* Long division, with pieces small enough to carry a remainder in 32 bits. */
	uint32_t high = dividend >> 32;
	uint32_t middle = (high % 10) << 16 | (uint32_t)dividend >> 16;
	uint32_t low = (middle % 10) << 16 | ((uint32_t)dividend & 0xffff);

	*number = (uint64_t)(high / 10) << 32 | (middle / 10) << 16 | low / 10;
	return low % 10;
}

/* Writes backwards from `end`, and returns the first digit. */
static char *write_digits(char *end, uint64_t number, char conversion)
{
	const char *digits = conversion == 'X' ? "0123456789ABCDEF" : "0123456789abcdef";

	do {
		if (conversion == 'o') {
			*--end = digits[number & 7];
			number >>= 3;
		} else if (conversion == 'x' || conversion == 'X' || conversion == 'p') {
			*--end = digits[number & 15];
			number >>= 4;
		} else {
			*--end = digits[divide_by_ten(&number)];
		}
	} while (number);
	return end;
}

static const char *number_prefix(const struct directive *directive, int64_t number)
{
	switch (directive->conversion) {
	case 'd':
	case 'i':
		if (number < 0)
			return "-";
		return !directive->sign ? "" : directive->sign == '+' ? "+" : " ";
	case 'o':
		return directive->alternate ? "0" : "";
	case 'x':
		return directive->alternate ? "0x" : "";
	case 'X':
		return directive->alternate ? "0X" : "";
	case 'p':
		return "0x";
	default:
		return "";
	}
}

static void format_number(struct tap_text *out, const struct directive *directive, int64_t number)
{
	char buffer[MAX_DIGITS], *end = buffer + MAX_DIGITS;
	const char *prefix = number_prefix(directive, number);
	uint64_t magnitude = *prefix == '-' ? -(uint64_t)number : (uint64_t)number;
	const char *digits = write_digits(end, magnitude, directive->conversion);
	int length = end - digits, prefix_length = !prefix[0] ? 0 : !prefix[1] ? 1 : 2;
	int zeros = directive->precision > length ? directive->precision - length : 0;
	int padding = directive->width - prefix_length - zeros - length;

	if (directive->zero && !directive->left && padding > 0) {
		zeros += padding;
		padding = 0;
	}
	tap_text_repeat(out, ' ', directive->left ? 0 : padding);
	tap_text_add(out, prefix, prefix_length);
	tap_text_repeat(out, '0', zeros);
	tap_text_add(out, digits, length);
	tap_text_repeat(out, ' ', directive->left ? padding : 0);
}

static void format_field(struct tap_text *out, const struct directive *directive, const char *bytes,
			 int length)
{
	int padding = directive->width - length;

	tap_text_repeat(out, ' ', directive->left ? 0 : padding);
	tap_text_add(out, bytes, length);
	tap_text_repeat(out, ' ', directive->left ? padding : 0);
}

static void format_string(struct tap_text *out, const struct directive *directive,
			  const char *string)
{
	int length = 0;

	while (length != directive->precision && string[length])
		length++;
	format_field(out, directive, string, length);
}

static char escape_letter(unsigned char character)
{
	if (character >= '\a' && character <= '\r')
		return "abtnvfr"[character - '\a'];
	return character == '\'' || character == '\\' ? character : 0;
}

static void format_character(struct tap_text *out, const struct directive *directive,
			     unsigned char character)
{
	char letter = escape_letter(character);

	if (directive->alternate && letter) {
		format_field(out, directive, (char[]){ '\\', letter }, 2);
	} else if (directive->alternate && (character < ' ' || character > '~')) {
		char octal[] = { '\\', '0' + (character >> 6), '0' + (character >> 3 & 7),
				 '0' + (character & 7) };

		format_field(out, directive, octal, sizeof(octal));
	} else {
		format_field(out, directive, (const char *)&character, 1);
	}
}

static void format_binary(struct tap_text *out, const struct directive *directive, int64_t number)
{
	int size = directive->precision == UNSET ? directive->width : directive->precision;
	union {
		uint8_t one;
		uint16_t two;
		uint32_t four;
		uint64_t eight;
	} bytes = { .eight = number };

	if (size == 1)
		bytes.one = number;
	else if (size == 2)
		bytes.two = number;
	else if (size == 4)
		bytes.four = number;
	else
		size = 8;

	int padding = directive->width - size;

	tap_text_repeat(out, 0, directive->left ? 0 : padding);
	for (int i = 0; i < size; i++)
		tap_text_add_char(out, ((const char *)&bytes)[out->swaps_bytes ? size - 1 - i : i]);
	tap_text_repeat(out, 0, directive->left ? padding : 0);
}

static bool is_memory(const struct directive *directive)
{
	return directive->conversion == 'm' || directive->conversion == 'M';
}

static int memory_size(const struct directive *directive)
{
	return directive->precision > 0 || directive->precision_is_value ? directive->precision : 1;
}

static void format_hex_dump(struct tap_text *out, const struct directive *directive,
			    const char *bytes)
{
	int size = memory_size(directive), padding = directive->width - 2 * size;

	tap_text_repeat(out, ' ', directive->left ? 0 : padding);
	for (int i = 0; i < size; i++) {
		char pair[] = { '0', '0' };

		write_digits(pair + 2, (unsigned char)bytes[i], 'x');
		tap_text_add(out, pair, 2);
	}
	tap_text_repeat(out, ' ', directive->left ? padding : 0);
}

static const char *parse_flags(const char *at, struct directive *directive)
{
	/* After another flag a 0 belongs to the width, so "%#08x" pads with spaces. */
	for (; *at == '0'; at++)
		directive->zero = true;
	for (;; at++) {
		if (*at == '-')
			directive->left = true;
		else if (*at == '#')
			directive->alternate = true;
		else if (*at == '+' || *at == ' ')
			directive->sign = directive->sign == '+' ? '+' : *at;
		else
			return at;
	}
}

static const char *parse_size(const char *at, const union tap_value **values, int *size)
{
	int64_t number = 0;

	if (*at == '*') {
		number = (*values)++->number;
		at++;
	} else if (*at < '0' || *at > '9') {
		*size = UNSET;
		return at;
	}
	for (; *at >= '0' && *at <= '9'; at++)
		number = number > MAX_FIELD ? number : number * 10 + (*at - '0');
	*size = number < 0 ? 0 : number > MAX_FIELD ? MAX_FIELD : number;
	return at;
}

/* `at` is just after the `%`. Returns the place of the conversion letter. */
static const char *parse_directive(const char *at, const union tap_value **values,
				   struct directive *directive)
{
	*directive = (struct directive){ .precision = UNSET };
	at = parse_size(parse_flags(at, directive), values, &directive->width);
	if (*at == '.') {
		directive->precision_is_value = at[1] == '*';
		at = parse_size(at + 1, values, &directive->precision);
	}
	while (*at == 'l')
		at++;
	directive->conversion = *at;
	return at;
}

static void format_value(struct tap_text *out, const struct directive *directive,
			 const union tap_value *value)
{
	switch (directive->conversion) {
	case 's':
		format_string(out, directive, value->string);
		break;
	case 'c':
		format_character(out, directive, value->number);
		break;
	case 'b':
		format_binary(out, directive, value->number);
		break;
	case 'm':
		format_field(out, directive, value->string, memory_size(directive));
		break;
	case 'M':
		format_hex_dump(out, directive, value->string);
		break;
	default:
		format_number(out, directive, value->number);
	}

	/* For binary records, the 0 flag ends a string or a piece of memory with a NUL. */
	if (directive->zero && (directive->conversion == 's' || is_memory(directive)))
		tap_text_add_char(out, 0);
}

void tap_format(struct tap_text *out, const char *format, const union tap_value *values)
{
	struct directive directive;

	for (const char *at = format; *at; at++) {
		if (*at != '%') {
			tap_text_add_char(out, *at);
			continue;
		}
		at = parse_directive(at + 1, &values, &directive);
		if (*at == '\0')
			return;
		if (*at == '%')
			tap_text_add_char(out, '%');
		else
			format_value(out, &directive, values++);
	}
}

size_t tap_format_memory_size(const char *format, const union tap_value *values, unsigned index,
			      bool *is_user)
{
	const union tap_value *wanted = values + index;
	struct directive directive;

	*is_user = false;
	while (*format) {
		if (*format++ != '%')
			continue;
		format = parse_directive(format, &values, &directive);
		if (*format && *format++ != '%' && values++ == wanted) {
			*is_user = directive.alternate;
			return memory_size(&directive);
		}
	}
	return 0;
}
