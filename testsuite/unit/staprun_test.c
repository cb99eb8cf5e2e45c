// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * staprun's parts that need no kernel: splitting commands, merging rings, and reading records that
 * are big-endian, cut or damaged.
 */
#include "staprun/base/report.h"
#include "staprun/output/presenter.h"
#include "staprun/process/command.h"
#include "staprun/source/module/merge.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

static struct buffer reports;

static void keep_report(void *context, enum report_level level, const char *text)
{
	(void)level;
	buffer_printf(context, "%s\n", text);
}

static void expect_words(const char *text, const char *joined)
{
	struct buffer actual = { 0 };
	struct arena *arena = arena_new();
	char **words = command_words(arena, text);
	for (char **word = words; *word; word++)
		buffer_printf(&actual, "[%s]", *word);
	assert_string_equal(buffer_text(&actual), joined);
	buffer_free(&actual);
	arena_free(arena);
}

static void commands_need_a_shell_only_for_its_syntax(void **state)
{
	(void)state;
	expect_words(" ./a  b\t--c=d ", "[./a][b][--c=d]");
	expect_words("a 'b $c' \"d 'e\"f '' g\\ h", "[a][b $c][d 'ef][][g h]");
	expect_words("a; b", "[/bin/sh][-c][a; b]");
	expect_words("A=1 b", "[/bin/sh][-c][A=1 b]");
	expect_words("a \"$b\"", "[/bin/sh][-c][a \"$b\"]");
	expect_words("a 'b", "[/bin/sh][-c][a 'b]");
	expect_words("", "[/bin/sh][-c][]");
}

enum {
	RING_SIZE = 256
};

struct two_rings {
	union {
		struct tap_shared shared;
		char room[1024];
	};
	char data[2][RING_SIZE];
};

static void put_batch(struct two_rings *rings, int ring, uint32_t order)
{
	struct tap_shared_ring *shared = &rings->shared.rings[ring];
	struct tap_batch batch = { .size = sizeof batch, .order = order };
	shared->size = RING_SIZE;
	shared->offset = rings->data[ring] - (char *)rings;
	memcpy(rings->data[ring] + shared->head, &batch, sizeof batch);
	shared->head += sizeof batch;
}

static void expect_merged(struct merge *merge, const char *orders)
{
	struct buffer batches = { 0 }, actual = { 0 };
	merge_collect(merge, &batches, 4096);
	for (size_t at = 0; at < batches.length; at += sizeof(struct tap_batch))
		buffer_printf(&actual, "%d ",
			      (int)((struct tap_batch *)(batches.data + at))->order);
	assert_string_equal(buffer_text(&actual), orders);
	buffer_free(&batches);
	buffer_free(&actual);
}

static void merging_skips_old_gaps_and_waits_at_new_ones(void **state)
{
	struct two_rings rings = { 0 };
	struct merge merge;
	(void)state;
	put_batch(&rings, 0, -5);
	put_batch(&rings, 1, -9);
	put_batch(&rings, 1, -1);
	put_batch(&rings, 1, 1);
	merge_open(&merge, &rings, &(struct tap_attachment){ .ring_count = 2, .first_order = -1 });
	expect_merged(&merge, "-9 -5 -1 ");
	put_batch(&rings, 0, 0);
	expect_merged(&merge, "0 1 ");
	assert_int_equal(rings.shared.rings[1].tail, rings.shared.rings[1].head);
	merge_close(&merge);
}

#define LITERAL(text) text, sizeof text - 1
#define DESCRIPTION(entries)       \
	LITERAL("module\0m\0big\0" \
		"0\0" entries)
#define BATCH(size, flags) "\0\0\0" size "\0\0\0\0\0\0\0\0\0\1\0" flags
#define RECORD(size, kind) "\0\0\0" size "\0\0\0" kind
#define PRINT_MINUS_TWO_HI RECORD("\30", "\20") "\377\377\377\377\377\377\377\376\0\0\0\2hi\0\0"

/* Returns whether the presenter succeeded. */
static bool present(const char *description, size_t description_size, const char *events,
		    size_t size, const char *expected)
{
	struct options options = { .output = "output" };
	struct presenter presenter;
	struct buffer file = { 0 };
	reports.length = 0;
	assert_true(presenter_open(&presenter, &options));
	presenter_accept(&presenter, FRAME_DESCRIPTION, description, description_size);
	presenter_accept(&presenter, FRAME_EVENTS, events, size);
	bool good = presenter_close(&presenter);
	assert_true(bytes_read_file(&file, "output"));
	assert_string_equal(buffer_text(&file), expected);
	buffer_free(&file);
	return good;
}

static void big_endian_records_are_read(void **state)
{
	(void)state;
	assert_true(present(DESCRIPTION("format\0%d\n%s\0ds\0"),
			    LITERAL(BATCH("\50", "\0") PRINT_MINUS_TWO_HI), "-2\nhi"));
}

static void binary_output_keeps_the_order_of_the_target(void **state)
{
	(void)state;
	assert_true(present(DESCRIPTION("format\0%2b%s\0bs\0"),
			    LITERAL(BATCH("\50", "\0") PRINT_MINUS_TWO_HI), "\377\376hi"));
}

static void a_cut_batch_loses_its_unfinished_line(void **state)
{
	(void)state;
	assert_true(present(DESCRIPTION("format\0%d\n%s\0ds\0"),
			    LITERAL(BATCH("\50", "\1") PRINT_MINUS_TWO_HI), "-2\n"));
}

/* The kernel's formatter, which format_test.c checks against literals, is the reference. */
static void templates_print_as_the_formatter_does(void **state)
{
	static const int64_t numbers[] = {
		0, 7, -7, 1234567, UINT32_MAX + 1LL, INT64_MAX, INT64_MIN
	};
	static const char strings[][20] = { "", "ab", "longer than a word" };
	static const char *const flags[] = { "", "-", "0", "+", "-+", "#" };
	static const char *const sizes[] = { "", "1", "05", "30", "1200", ".3", "6.0", "*", "l" };
	(void)state;
	for (size_t i = 0; i < ARRAY_LENGTH(flags) * ARRAY_LENGTH(sizes) * ARRAY_LENGTH(numbers);
	     i++) {
		const char *flag = flags[i % ARRAY_LENGTH(flags)];
		const char *size = sizes[i / ARRAY_LENGTH(flags) % ARRAY_LENGTH(sizes)];
		const char *string = strings[i % 5 % ARRAY_LENGTH(strings)];
		int64_t number = numbers[i / ARRAY_LENGTH(flags) / ARRAY_LENGTH(sizes)];
		union tap_value values[8], *next = values;
		size_t lengths[8] = { 0 };
		struct buffer text = { 0 }, actual = { 0 };
		char wanted[8000];
		struct tap_text reference = { .data = wanted, .capacity = sizeof wanted };

		for (const char *conversion = "dsxi"; *conversion; conversion++) {
			buffer_printf(&text, "a literal, 100%%%% %%%s%s%c", flag, size,
				      *conversion);
			if (*size == '*')
				next++->number = 9;
			lengths[next - values] = strlen(string);
			*next++ = *conversion == 's' ? (union tap_value){ .string = string }
						     : (union tap_value){ .number = number };
		}
		struct template *template =
			template_new(&(struct print_format){ .text = text.data });
		template_fill(template, values, lengths, false, &actual);
		tap_format(&reference, text.data, values);
		assert_int_equal(actual.length, reference.length);
		assert_memory_equal(actual.data, wanted, actual.length);
		template_free(template);
		buffer_free(&actual);
		buffer_free(&text);
	}
}

static void damage_is_reported(void **state)
{
	static const char whole[] = BATCH("\50", "\0") PRINT_MINUS_TWO_HI;
	(void)state;
	for (size_t size = 1; size < sizeof whole - 1; size++)
		assert_false(present(DESCRIPTION("format\0%d%s\0ds\0"), whole, size, ""));
	assert_string_equal(buffer_text(&reports), "the module's output is damaged\n");
	assert_false(present(DESCRIPTION(""), LITERAL(whole), ""));
	assert_false(present(DESCRIPTION("format\0%d%.9m\0dm\0"), LITERAL(whole), ""));
	assert_false(present(DESCRIPTION("format\0%s%s\0ds\0"), LITERAL(whole), ""));
	assert_string_equal(buffer_text(&reports),
			    "the module's description of itself is damaged\n");
}

static void only_real_utf8_passes(void **state)
{
	struct buffer out = { 0 };
	(void)state;
	add_as_utf8(&out, LITERAL("\xc3\xa9\xf0\x9f\x98\x80 \0 \xc0\x80 \xed\xa0\x80 \xe2\x82"));
	assert_string_equal(buffer_text(&out),
			    "\xc3\xa9\xf0\x9f\x98\x80 \\x00 \\xc0\\x80 \\xed\\xa0\\x80 \\xe2\\x82");
	buffer_free(&out);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(commands_need_a_shell_only_for_its_syntax),
		cmocka_unit_test(merging_skips_old_gaps_and_waits_at_new_ones),
		cmocka_unit_test(big_endian_records_are_read),
		cmocka_unit_test(a_cut_batch_loses_its_unfinished_line),
		cmocka_unit_test(binary_output_keeps_the_order_of_the_target),
		cmocka_unit_test(templates_print_as_the_formatter_does),
		cmocka_unit_test(damage_is_reported),
		cmocka_unit_test(only_real_utf8_passes),
	};
	reporting = (struct reporting){ .forward = keep_report, .context = &reports };
	return cmocka_run_group_tests(tests, NULL, NULL);
}
