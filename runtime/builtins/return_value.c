// SPDX-License-Identifier: GPL-2.0-or-later
/* returnval(). It is a unit of its own so that results' types are looked up only when needed. */
#include <linux/err.h>

#include "services/frame.h"
#include "tap/kprobe.h"

static int declared_size(const struct tap_context *c)
{
	const struct tap_kprobe_site *place = c->site->data;

	return tap_in_function_hook(c) ? place->result_size : 0;
}

/*
 * A function that returns an int need not fill the register. A long that happens to lie within
 * 4095 of 2^32 is far rarer than an error, so that is what such a value is taken for.
 */
static int64_t guess_result(u64 word, unsigned word_size)
{
	if (word >> 32 == 0 && (u32)word >= (u32)-MAX_ERRNO)
		return (s32)word;
	return tap_fit(word, -word_size);
}

int64_t tap_fn_returnval(struct tap_context *c)
{
	const struct tap_convention *convention;
	u64 word;
	int size;

	if (c->frame_access && c->frame_access->return_value)
		return c->frame_access->return_value(c);
	if (!c->regs || !tap_frame_is_return(c)) {
		tap_fail(c, "returnval() works only in .return probes, and %s is not one",
			 c->site->point);
		return 0;
	}
	convention = tap_frame_convention(c);
	word = tap_frame_word(c, convention->result);
	size = declared_size(c);
	if (abs(size) > convention->word_size)
		return tap_join_words(word, tap_frame_word(c, convention->result_second));
	return size ? tap_fit(word, size) : guess_result(word, convention->word_size);
}
