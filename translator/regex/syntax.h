// SPDX-License-Identifier: GPL-2.0-or-later
/* A pattern as a tree. */
#pragma once

#include "diag/diag.h"

enum term_kind {
	TERM_BYTE, /* number */
	TERM_SET, /* set */
	TERM_AT_START,
	TERM_AT_END,
	TERM_SEQUENCE, /* parts */
	TERM_CHOICE, /* parts */
	TERM_GROUP, /* number; one part */
	TERM_REPEAT, /* least, most; one part */
};

enum {
	SET_BYTES = 32,
	UNBOUNDED = -1
};

struct term {
	enum term_kind kind;
	unsigned number;
	int least, most;
	uint8_t set[SET_BYTES];
	VEC(struct term *) parts;
};

/* The whole pattern, as group 0. NULL after an error. */
const struct term *regex_parse(struct diag *diag, const struct location *at, const char *pattern,
			       unsigned *group_count);
