// SPDX-License-Identifier: GPL-2.0-or-later
/* The values of literal tokens, and how tokens are named in messages. */
#include "parse/token.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>

#include "parse/grammar.h"

const char *token_describe(struct arena *arena, const struct token *token)
{
	switch (token->kind) {
	case T_END:
		return "the end of the file";
	case T_STRING:
		return "a string";
	case T_EMBEDDED:
		return "embedded C";
	default:
		return arena_printf(arena, "'%.60s'", token->text);
	}
}

bool token_unexpected(struct diag *diag, const struct token *token, const char *expected)
{
	if (token->kind == T_BAD)
		return diag_error(diag, token->location, "%s", token->text);
	return diag_error(diag, token->location, "expected %s, but found %s", expected,
			  token_describe(diag->arena, token));
}

bool token_number(struct diag *diag, const struct token *token, int64_t *value)
{
	const char *text = token->text;
	bool is_binary = text[0] == '0' && tolower(text[1]) == 'b' && isdigit(text[2]);
	char *end;

	errno = 0;
	*value = is_binary ? strtoull(text + 2, &end, 2) : strtoull(text, &end, 0);
	if (errno)
		return diag_error(diag, token->location, "this number does not fit in 64 bits");
	if (!*end)
		return true;
	diag_error(diag, token->location, "invalid number '%.60s'", text);
	if (isdigit(*end) && !is_binary)
		diag_note(diag, NULL, "a leading 0 makes a number octal");
	return false;
}

static int digit_value(char digit)
{
	unsigned char c = digit;

	return isdigit(c) ? c - '0' : isxdigit(c) ? tolower(c) - 'a' + 10 : 16;
}

static const char *decode_digits(struct buffer *out, const char *at, const char *end, int base)
{
	unsigned value = 0;

	for (; at < end && digit_value(*at) < base; at++)
		value = value * base + digit_value(*at);
	buffer_add_char(out, value);
	return at;
}

/* `at` is after the backslash. An unknown escape stands for its own character. */
static const char *decode_escape(struct buffer *out, const char *at, const char *end)
{
	static const char letters[] = "abtnvfr";
	const char *letter = *at ? strchr(letters, *at) : NULL;

	if (digit_value(*at) < 8)
		return decode_digits(out, at, end - at > 3 ? at + 3 : end, 8);
	if (*at == 'x' && at + 1 < end && digit_value(at[1]) < 16)
		return decode_digits(out, at + 1, end, 16);
	buffer_add_char(out, letter ? '\a' + (letter - letters) : *at);
	return at + 1;
}

void string_decode(struct buffer *out, const char *text, size_t length)
{
	const char *end = text + length, *backslash;

	while ((backslash = memchr(text, '\\', end - text))) {
		buffer_add(out, text, backslash - text);
		text = decode_escape(out, backslash + 1, end);
	}
	buffer_add(out, text, end - text);
}
