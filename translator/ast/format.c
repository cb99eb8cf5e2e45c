// SPDX-License-Identifier: GPL-2.0-or-later
/* Reading a printf format for the values that it takes. */
#include "ast/format.h"

static const char *skip_amount(struct arena *arena, const char *at, format_value_vec *values)
{
	if (*at != '*')
		return at + strspn(at, "0123456789");
	VEC_PUSH(arena, values, (struct format_value){ '*', TYPE_LONG });
	return at + 1;
}

/* From after the `%` to the conversion letter. */
static const char *skip_modifiers(struct arena *arena, const char *at, format_value_vec *values)
{
	at = skip_amount(arena, at + strspn(at, "0+- #"), values);
	if (*at == '.')
		at = skip_amount(arena, at + 1, values);
	for (int i = 0; i < 2 && *at == 'l'; i++)
		at++;
	return at;
}

bool format_parse(struct diag *diag, const struct location *at, const char *format,
		  format_value_vec *values)
{
	for (const char *start; (start = strchr(format, '%')); format++) {
		format = start + 1;
		if (*format == '%')
			continue;
		format = skip_modifiers(diag->arena, format, values);
		if (!*format || !strchr("bcdimMopsuxX", *format)) {
			diag_error(diag, at, "invalid or missing conversion specifier in '%.*s'",
				   (int)(format - start) + (*format > ' '), start);
			diag_note(
				diag, NULL,
				"the conversions are %%b %%c %%d %%i %%m %%M %%o %%p %%s %%u %%x and %%X; "
				"write %%%% for a percent sign");
			return false;
		}
		VEC_PUSH(
			diag->arena, values,
			(struct format_value){ *format, *format == 's' ? TYPE_STRING : TYPE_LONG });
	}
	return true;
}

void format_add_literal(struct buffer *format, const char *text)
{
	for (; *text; text++) {
		if (*text == '%')
			buffer_add_char(format, '%');
		buffer_add_char(format, *text);
	}
}
