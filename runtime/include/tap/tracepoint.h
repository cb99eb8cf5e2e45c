// SPDX-License-Identifier: GPL-2.0-or-later
/* A probe on a tracepoint. Its mechanism is tap_tracepoint_mechanism. */
#pragma once

#include "tap/context.h"

/* A site that reads no more words than this gets a cheaper callback. */
enum {
	TAP_TRACEPOINT_FEW_WORDS = 5,
};

struct tap_tracepoint_site {
	const char *name;
	const char *module; /* NULL for the kernel */
	void *callback; /* of the tracepoint's own type, for a kernel that checks that; or NULL */
	bool reads_many_words;
	bool is_unconfirmed; /* known only from the headers: it may be in any module, or nowhere */
	bool is_optional; /* then its absence is not worth a warning */
};

/* What such a callback calls, with its first argument and the words of the others. */
void tap_tracepoint_hit(void *site, unsigned long *words);

static inline int64_t tap_tracepoint_word(struct tap_context *c, int64_t index)
{
	return ((const unsigned long *)c->event)[index];
}
