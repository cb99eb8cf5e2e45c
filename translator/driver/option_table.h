// SPDX-License-Identifier: GPL-2.0-or-later
/* One row for each option, which serves both parsing and --help. */
#pragma once

#include "driver/options.h"

enum option_kind {
	OPTION_HEADING,
	OPTION_FLAG, /* sets a bool */
	OPTION_TEXT, /* sets a string */
	OPTION_LIST, /* adds to a string_vec */
	OPTION_NUMBER, /* sets a positive unsigned */
	OPTION_CUSTOM,
	OPTION_HARMLESS, /* asks for what tap does anyway */
	OPTION_REFUSED, /* `help` says what to do instead */
};

struct option_row {
	enum option_kind kind;
	char letter;
	const char *name;
	const char *value; /* its name in --help, in brackets if optional; NULL for none */
	const char *help; /* NULL leaves it out of --help */
	size_t field;
	bool (*apply)(struct diag *diag, struct options *options, const char *value);
};

extern const struct option_row option_rows[];
extern const size_t option_row_count;
