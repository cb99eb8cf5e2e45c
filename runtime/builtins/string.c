// SPDX-License-Identifier: GPL-2.0-or-later
/* Searching, cutting and converting script strings. */
// needs: data/string
#include <linux/bitmap.h>
#include <linux/ctype.h>
#include <linux/string.h>

#include "builtins/cpu_state.h"
#include "tap/string.h"

int64_t tap_fn_strlen(struct tap_context *c, const char *s)
{
	return tap_string_length(s);
}

/* The kernel's strstr() can take the product of the two lengths, and cannot be stopped. */
static const char *tap_find_text(struct tap_context *c, const char *text, const char *wanted)
{
	for (;; text++) {
		size_t same = 0;

		while (wanted[same] && text[same] == wanted[same])
			same++;
		if (!wanted[same])
			return text;
		if (!text[same] || (same && !tap_count_work(c, same)))
			return NULL;
	}
}

int64_t tap_fn_strpos(struct tap_context *c, const char *s1, const char *s2)
{
	const char *found = tap_find_text(c, s1, s2);

	return found ? found - s1 : -1;
}

int64_t tap_fn_isinstr(struct tap_context *c, const char *s1, const char *s2)
{
	return tap_find_text(c, s1, s2) != NULL;
}

int64_t tap_fn_isdigit(struct tap_context *c, const char *str)
{
	return isdigit(str[0]);
}

const char *tap_fn_substr(struct tap_context *c, char *out, const char *str, int64_t start,
			  int64_t length)
{
	if (start < 0 || start >= tap_string_length(str) || length <= 0)
		return "";
	tap_string_put(out, str + start, min_t(int64_t, length, tap_string_size - 1) + 1);
	return out;
}

int64_t tap_fn_stringat(struct tap_context *c, const char *str, int64_t pos)
{
	if (pos >= 0 && pos < tap_string_length(str))
		return (unsigned char)str[pos];
	tap_fail(c, "position %lld is out of bounds in a string of length %u", pos,
		 tap_string_length(str));
	return 0;
}

static unsigned tap_digit_value(char digit)
{
	if (isdigit(digit))
		return digit - '0';
	return isascii(digit) && isalpha(digit) ? tolower(digit) - 'a' + 10 : UINT_MAX;
}

/* The kernel's own stops at the word size. */
int64_t tap_fn_strtol(struct tap_context *c, const char *str, int64_t base)
{
	bool is_negative = *str == '-';
	uint64_t value = 0;

	str += is_negative;
	if ((base == 0 || base == 16) && str[0] == '0' && tolower(str[1]) == 'x') {
		str += 2;
		base = 16;
	} else if (base == 0) {
		base = *str == '0' ? 8 : 10;
	}
	for (; base <= 36 && tap_digit_value(*str) < base; str++)
		value = value * base + tap_digit_value(*str);
	return is_negative ? -value : value;
}

static size_t tap_append_part(struct tap_context *c, char *out, size_t used, const char *part,
			      size_t length)
{
	if (length > tap_string_size - 1 - used) {
		length = tap_string_size - 1 - used;
		tap_note_truncation(c);
	}
	memcpy(out + used, part, length);
	out[used + length] = '\0';
	return used + length;
}

const char *tap_fn_str_replace(struct tap_context *c, char *out, const char *text, const char *old,
			       const char *new)
{
	size_t used = 0, old_length = strlen(old), new_length = strlen(new);

	for (const char *found; old_length && (found = tap_find_text(c, text, old));
	     text = found + old_length) {
		used = tap_append_part(c, out, used, text, found - text);
		used = tap_append_part(c, out, used, new, new_length);
	}
	tap_append_part(c, out, used, text, strlen(text));
	return out;
}

struct tap_tokenizer {
	size_t position;
	char input[];
};

TAP_CPU_STATE(tap_tokenizer, struct tap_tokenizer);

const char *tap_fn_tokenize(struct tap_context *c, char *out, const char *input,
			    const char *delimiters)
{
	struct tap_tokenizer *state = tap_tokenizer(c);
	DECLARE_BITMAP(is_delimiter, 256) = {};
	const char *token;
	size_t length = 0;

	/* With a table, the time is that of one pass over each string. */
	for (; *delimiters; delimiters++)
		__set_bit((u8)*delimiters, is_delimiter);
	if (*input) {
		tap_string_copy(c, state->input, input);
		state->position = 0;
	}
	token = state->input + state->position;
	while (test_bit((u8)*token, is_delimiter))
		token++;
	while (token[length] && !test_bit((u8)token[length], is_delimiter))
		length++;
	state->position = token + length + (token[length] != '\0') - state->input;
	tap_append_part(c, out, 0, token, length);
	return out;
}
