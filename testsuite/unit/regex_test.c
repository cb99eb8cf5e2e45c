// SPDX-License-Identifier: GPL-2.0-or-later
/* Patterns compiled by the translator and run by the runtime's machine. */
#include <regex.h>
#include <stdlib.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "common/buffer.h"
#include "regex/regex.h"
#include "tap/regex.h"
#include "testsuite/unit/endless_time.h"

/* Every group in brackets, "no match", or the error. */
static const char *outcome(struct arena *arena, const char *pattern, const char *subject)
{
	struct diag diag = { .arena = arena };
	const struct regex *regex = regex_compile(&diag, NULL, pattern);
	struct buffer out = { .arena = arena };
	struct tap_regex_span match;

	if (!regex)
		return diag.messages.items[0].message;

	/* cmocka puts guards around it. */
	struct tap_context c = { .scratch = test_malloc(tap_regex_memory(regex->program)) };
	bool found = tap_regex_search(&c, regex->program, subject, &match);

	for (unsigned i = 0; found && i < regex->group_count; i++) {
		struct tap_regex_span span = tap_regex_group(&c, regex->program, subject, match, i);

		if (span.start == TAP_REGEX_NOWHERE)
			buffer_add_text(&out, "-");
		else
			buffer_printf(&out, "[%.*s]", span.end - span.start, subject + span.start);
	}
	test_free(c.scratch);
	return found ? buffer_text(&out) : "no match";
}

static void known_cases(void **state)
{
	static const char *const cases[][3] = {
		{ "", "abc", "[]" },
		{ "a|ab|abc", "xabcd", "[abc]" },
		{ "abcd|c", "abcd", "[abcd]" },
		{ "^b", "ab", "no match" },
		{ "(a*)(a*)b$", "aab", "[aab][aa][]" },
		{ "(a)|(b)", "b", "[b]-[b]" },
		{ "(a|b)*c", "abc", "[abc][b]" },
		{ "(a*)*", "b", "[][]" },
		{ "((a)(b))+", "abab", "[abab][ab][a][b]" },
		{ "a{2,3}", "aaaa", "[aaa]" },
		{ "a{,2}b{2}c{1,}", "bbccc", "[bbccc]" },
		{ "a{x", "a{x", "[a{x]" },
		{ "[]a-c-]+", "x]b-", "[]b-]" },
		{ "[^[:alpha:] ]+", "ab 12", "[12]" },
		{ "[[.-.][=a=]]+", "x-a", "[-a]" },
		{ "\\.\\w+\\s\\S", "a.b_1 c", "[.b_1 c]" },
		{ "a)", "a)", "[a)]" },
		{ "\xe9.", "\xe9\xff", "[\xe9\xff]" },
		{ "(a", "", "no closing ')'" },
		{ "[a", "", "no closing ']'" },
		{ "a{1", "", "no closing '}'" },
		{ "a{2,1}", "", "run backwards" },
		{ "[b-a]", "", "runs backwards" },
		{ "[[:word:]]", "", "unknown character class" },
		{ "*a", "", "nothing to repeat" },
		{ "a\\", "", "backslash" },
		{ "(a)\\1", "", "back-references" },
		{ "((a{999}){999}){999}", "", "too large" },
		{ "(((){0}){999}){999}", "", "too large" },
	};

	for (size_t i = 0; i < ARRAY_LENGTH(cases); i++) {
		const char *result = outcome(*state, cases[i][0], cases[i][1]);

		if (*result == '[' || !strstr(result, cases[i][2]))
			assert_string_equal(result, cases[i][2]);
	}
}

/* A backtracking matcher would never finish this. */
static void time_is_bounded(void **state)
{
	char subject[512] = { 0 };

	memset(subject, 'a', sizeof(subject) - 1);
	assert_string_equal(outcome(*state, "(a*)*(a|aa)+(a?){50}b", subject), "no match");
}

static void add_random_pattern(struct buffer *out, int depth)
{
	static const char *const atoms[] = { "a", "b", "c", ".", "[ab]", "[^a]" };
	static const char *const repeats[] = { "", "", "", "*", "+", "?", "{2}", "{1,2}" };

	for (int pieces = 1 + random() % 3; pieces--;) {
		if (depth && random() % 3 == 0) {
			buffer_add_char(out, '(');
			add_random_pattern(out, depth - 1);
			buffer_add_char(out, ')');
		} else {
			buffer_add_text(out, atoms[random() % ARRAY_LENGTH(atoms)]);
		}
		buffer_add_text(out, repeats[random() % ARRAY_LENGTH(repeats)]);
		if (pieces && random() % 4 == 0)
			buffer_add_char(out, '|');
	}
}

static void agrees_with_libc(void **state)
{
	srandom(1);
	for (int i = 0; i < 3000; i++) {
		struct buffer pattern = { .arena = *state };
		char subject[10] = { 0 };
		regmatch_t match;
		regex_t theirs;

		add_random_pattern(&pattern, 2);
		for (int length = random() % sizeof(subject); length--;)
			subject[length] = 'a' + random() % 3;
		assert_int_equal(regcomp(&theirs, pattern.data, REG_EXTENDED), 0);

		const char *expected =
			regexec(&theirs, subject, 1, &match, 0)
				? "no match"
				: arena_printf(*state, "[%.*s]", match.rm_eo - match.rm_so,
					       subject + match.rm_so);

		regfree(&theirs);
		if (strncmp(outcome(*state, pattern.data, subject), expected, strlen(expected)))
			fail_msg("/%s/ on \"%s\" should give %s", pattern.data, subject, expected);
	}
}

static int set_up(void **state)
{
	*state = arena_new();
	return 0;
}

static int tear_down(void **state)
{
	arena_free(*state);
	return 0;
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(known_cases),
		cmocka_unit_test(time_is_bounded),
		cmocka_unit_test(agrees_with_libc),
	};

	return cmocka_run_group_tests(tests, set_up, tear_down);
}
