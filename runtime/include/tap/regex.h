// SPDX-License-Identifier: GPL-2.0-or-later
/* A compiled pattern: a small program for a machine that follows all its branches at once. */
#pragma once

#include "tap/context.h"

enum tap_regex_op {
	TAP_REGEX_BYTE, /* takes the byte `operand` */
	TAP_REGEX_SET, /* takes a byte of set number `operand` */
	TAP_REGEX_ACCEPT,
	TAP_REGEX_FORK, /* prefers the next step to step `operand` */
	TAP_REGEX_JUMP,
	TAP_REGEX_OPEN, /* group `operand` starts here */
	TAP_REGEX_CLOSE,
	TAP_REGEX_AT_START,
	TAP_REGEX_AT_END,
};

/* In bytes, so that the translator need not know the target's byte order. */
struct tap_regex_step {
	uint8_t op, operand_high, operand_low;
};

struct tap_regex {
	const struct tap_regex_step *steps;
	const uint8_t *sets; /* 256 bits each */
	unsigned step_count;
	unsigned wait_count; /* steps that a thread can stop at: BYTE, SET and ACCEPT */
	unsigned fork_count;
	unsigned group_count; /* with group 0 */
};

/* `start` is TAP_REGEX_NOWHERE for a group that took no part in the match. */
struct tap_regex_span {
	uint16_t start, end;
};

enum {
	TAP_REGEX_NOWHERE = 0xffff
};

struct tap_regex_thread {
	uint16_t step;
	struct tap_regex_span span;
};

/* The working memory that a search needs. The translator keeps it within TAP_SCRATCH_SIZE. */
static inline size_t tap_regex_memory(const struct tap_regex *regex)
{
	return (2 * regex->wait_count + regex->fork_count + 1) * sizeof(struct tap_regex_thread) +
	       regex->step_count / 8 + 1;
}

/*
 * Finds the longest of the leftmost matches. The working memory is the context's scratch space.
 * Like the next function, this raises an error if it runs out of time.
 */
bool tap_regex_search(struct tap_context *c, const struct tap_regex *regex, const char *subject,
		      struct tap_regex_span *match);

/* Where a group lies within a match that tap_regex_search() found. */
struct tap_regex_span tap_regex_group(struct tap_context *c, const struct tap_regex *regex,
				      const char *subject, struct tap_regex_span match,
				      unsigned group);

/* The `=~` operator. It remembers the match for matched() and ngroups(). */
bool tap_regex_match(struct tap_context *c, const struct tap_regex *regex, const char *subject);
