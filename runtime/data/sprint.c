// SPDX-License-Identifier: GPL-2.0-or-later
/* The sprint family: the formatter's text as a script string. */
// needs: data/format data/histogram_text
#include "tap/sprint.h"

const char *tap_sprintf(struct tap_context *c, char *out, const char *format,
			const union tap_value *values)
{
	struct tap_text text = tap_text_for(out);

	tap_format(&text, format, values);
	return tap_text_finish(c, &text);
}

const char *tap_sprintf_memory(struct tap_context *c, char *out, const char *format,
			       const char *signature, union tap_value *values)
{
	size_t used = 0;

	for (unsigned i = 0; signature[i]; i++) {
		if (signature[i] != 'm' && signature[i] != 'M')
			continue;

		bool is_user;
		size_t size = tap_format_memory_size(format, values, i, &is_user);
		enum tap_space space = is_user ? TAP_USER : TAP_KERNEL;

		if (size > TAP_SCRATCH_SIZE - used) {
			tap_fail(c, "sprintf can read at most %d bytes for %%m and %%M; use printf",
				 TAP_SCRATCH_SIZE);
			return "";
		}
		if (!tap_peek(space, c->scratch + used, values[i].number, size)) {
			tap_fail_to_access(c, space, "read", values[i].number);
			return "";
		}
		values[i].string = c->scratch + used;
		used += size;
	}
	return tap_sprintf(c, out, format, values);
}

const char *tap_sprint_histogram(struct tap_context *c, char *out,
				 const struct tap_histogram_shape *shape, const int64_t *buckets)
{
	struct tap_text text = tap_text_for(out);

	tap_format_histogram(&text, shape, buckets);
	return tap_text_finish(c, &text);
}
