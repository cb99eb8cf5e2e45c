// SPDX-License-Identifier: GPL-2.0-or-later
/* printf formats, as far as the translator must understand them: which values they take. */
#pragma once

#include "ast/node.h"

/* One value that a format consumes. A `*` width or precision is one too, with conversion '*'. */
struct format_value {
	char conversion;
	enum value_type type;
};

typedef VEC(struct format_value) format_value_vec;

/* Reports a malformed directive at `at`. */
bool format_parse(struct diag *diag, const struct location *at, const char *format,
		  format_value_vec *values);

/* Adds `text` to a format so that it prints as it is. */
void format_add_literal(struct buffer *format, const char *text);
