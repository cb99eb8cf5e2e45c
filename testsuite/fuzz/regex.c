// SPDX-License-Identifier: GPL-2.0-or-later
/* Fuzzes patterns. The input is a pattern, a newline and a subject. */
#include <assert.h>
#include <stdlib.h>

#include "regex/regex.h"
#include "tap/regex.h"
#include "testsuite/unit/endless_time.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void match(const struct tap_regex *program, const char *text)
{
	/* Exact sizes, so that the sanitizer sees any overrun. */
	struct tap_context c = { .scratch = malloc(tap_regex_memory(program)) };
	char *subject = strdup(text);
	struct tap_regex_span whole;

	assert(tap_regex_memory(program) <= TAP_SCRATCH_SIZE);
	if (tap_regex_search(&c, program, subject, &whole)) {
		assert(whole.start <= whole.end && whole.end <= strlen(subject));
		for (unsigned i = 0; i < program->group_count && i < 10; i++) {
			struct tap_regex_span span =
				tap_regex_group(&c, program, subject, whole, i);

			assert(i > 0 || (span.start == whole.start && span.end == whole.end));
			assert(span.start == TAP_REGEX_NOWHERE ||
			       (whole.start <= span.start && span.start <= span.end &&
				span.end <= whole.end));
		}
	}
	free(subject);
	free(c.scratch);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct diag diag = { .arena = arena_new() };
	char *subject = arena_strndup(diag.arena, (const char *)data, size);
	const char *pattern = strsep(&subject, "\n");
	const struct regex *regex = regex_compile(&diag, NULL, pattern);

	assert(!regex == (diag.error_count > 0));
	if (regex)
		match(regex->program, subject ? subject : "");
	arena_free(diag.arena);
	return 0;
}
