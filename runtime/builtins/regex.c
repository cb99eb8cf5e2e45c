// SPDX-License-Identifier: GPL-2.0-or-later
/* The `=~` operator, and the functions that ask about its last match on this CPU. */
// needs: data/regex_machine data/string
#include "tap/regex.h"

#include "builtins/cpu_state.h"
#include "tap/string.h"

struct tap_last_match {
	const struct tap_regex *regex; /* NULL after a failure */
	struct tap_regex_span span;
	char subject[];
};

TAP_CPU_STATE(tap_last_match, struct tap_last_match);

bool tap_regex_match(struct tap_context *c, const struct tap_regex *regex, const char *subject)
{
	struct tap_last_match *last = tap_last_match(c);

	/* matched() needs the subject after its variable has changed. */
	if (tap_string_put(last->subject, subject, tap_string_size) >= TAP_REGEX_NOWHERE)
		tap_fail(c, "=~ cannot search more than %d bytes", TAP_REGEX_NOWHERE - 1);
	last->regex = tap_regex_search(c, regex, last->subject, &last->span) ? regex : NULL;
	return last->regex;
}

int64_t tap_fn_ngroups(struct tap_context *c)
{
	const struct tap_regex *regex = tap_last_match(c)->regex;

	if (!regex)
		tap_fail(c, "there are no groups: the last =~ did not match");
	return regex ? regex->group_count : 0;
}

const char *tap_fn_matched(struct tap_context *c, char *out, int64_t group)
{
	const struct tap_last_match *last = tap_last_match(c);
	int64_t count = tap_fn_ngroups(c);
	struct tap_regex_span span = last->span;

	if (group < 0 || group >= count) {
		tap_fail(c, "there is no group %lld: the last match has groups 0 to %lld", group,
			 count - 1);
		return "";
	}
	if (group)
		span = tap_regex_group(c, last->regex, last->subject, span, group);
	if (span.start == TAP_REGEX_NOWHERE)
		return "";
	memcpy(out, last->subject + span.start, span.end - span.start);
	out[span.end - span.start] = '\0';
	return out;
}
