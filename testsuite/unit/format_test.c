// SPDX-License-Identifier: GPL-2.0-or-later
/* The formatter's directives and the drawing of histograms. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include "tap/format.h"

#define N(value)                  \
	{                         \
		.number = (value) \
	}
#define S(value)                  \
	{                         \
		.string = (value) \
	}

/* `expected` is a literal, and may hold NULs. */
#define CHECK(expected, format, ...) \
	check(expected, sizeof(expected) - 1, format, (union tap_value[]){ __VA_ARGS__ })

static void check(const char *expected, size_t length, const char *format,
		  const union tap_value *values)
{
	char data[200] = "";
	struct tap_text out = { .data = data, .capacity = sizeof(data) - 1 };

	tap_format(&out, format, values);
	assert_string_equal(data, expected);
	assert_int_equal(out.length, length);
	assert_memory_equal(data, expected, length);
}

static void numbers(void **state)
{
	(void)state;
	CHECK("-9223372036854775808 18446744073709551615", "%d %lu", N(INT64_MIN), N(-1));
	CHECK("1777777777777777777777 ff FF 100%", "%o %x %X %lli%%", N(-1), N(255), N(255),
	      N(100));
	CHECK("0x0 0XFF 010 0x0 0xff", "%#x %#X %#o %p %p", N(0), N(255), N(8), N(0), N(255));
	CHECK("+7  7 7", "%+d % d %+u", N(7), N(7), N(7));
}

static void widths(void **state)
{
	(void)state;
	CHECK("-0007|  007|7    |0", "%05d|%5.3d|%-5d|%.0d", N(-7), N(7), N(7), N(0));
	CHECK("     0x7|7       |", "%#08x|%-08d|", N(7), N(7));
	CHECK("  1|001", "%*d|%.*d", N(3), N(1), N(3), N(1));
	CHECK("   ab|ab   |a", "%5.2s|%-5s|%.*s", S("abc"), S("ab"), N(1), S("abc"));
}

static void characters_and_bytes(void **state)
{
	(void)state;
	CHECK("\\000 \\t * \\310   A", "%#c %#c %#c %#c %3c", N(0), N(9), N(42), N(200), N(65));
	CHECK("A|AA|AAAA|\0\0\0\0\0\0\0\0", "%1b|%2b|%4b|%b", N(0x41), N(0x4141), N(0x41414141),
	      N(0));
	CHECK("  ab\0|\0\0AA|a", "%04s|%4.2b|%.0m", S("ab"), N(0x4141), S("ab"));
	CHECK("a|a\0b|61|  61fe", "%m|%.3m|%M|%6.2M", S("ab"), S("a\0b"), S("ab"), S("a\xfe"));
}

static void overflow_is_counted_but_not_stored(void **state)
{
	char data[] = "......";
	struct tap_text out = { .data = data, .capacity = 4 };

	(void)state;
	tap_format(&out, "%s%d\n%s", (union tap_value[]){ S("abc"), N(1234), S("\n") });
	assert_string_equal(data, "abc1..");
	assert_int_equal(out.length, 9);
	assert_int_equal(out.unstored_newlines, 2);
}

static void binary_for_the_other_byte_order(void **state)
{
	uint32_t data = 0;
	struct tap_text out = { .data = (char *)&data,
				.capacity = sizeof(data),
				.swaps_bytes = true };

	(void)state;
	tap_format(&out, "%4b", (union tap_value[]){ N(0x01020304) });
	assert_int_equal(data, 0x04030201);
}

static void memory_directives_are_found(void **state)
{
	union tap_value values[] = { N(1), N(12), N(0x1000), N(0x2000) };
	bool is_user;

	(void)state;
	assert_int_equal(tap_format_memory_size("%%m %d %#.*M %m", values, 2, &is_user), 12);
	assert_true(is_user);
	assert_int_equal(tap_format_memory_size("%%m %d %#.*M %m", values, 3, &is_user), 1);
	assert_false(is_user);
}

static void check_histogram(struct tap_histogram_shape shape, const int64_t *buckets,
			    const char *expected)
{
	char data[2000] = "";
	struct tap_text out = { .data = data, .capacity = sizeof(data) - 1 };

	tap_format_histogram(&out, &shape, buckets);
	assert_string_equal(data, expected);
}

static void log_histogram(void **state)
{
	(void)state;
	check_histogram((struct tap_histogram_shape){ .bucket_count = 128 },
			(int64_t[128]){ [65] = 101, [80] = 3 },
			" value |-------------------------------------------------- count\n"
			"     0 |                                                     0\n"
			"     1 |@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@                  101\n"
			"     2 |                                                     0\n"
			"     4 |                                                     0\n"
			"       ~\n"
			"  8192 |                                                     0\n"
			" 16384 |                                                     0\n"
			" 32768 |@                                                    3\n"
			" 65536 |                                                     0\n"
			"131072 |                                                     0\n\n");
}

static void linear_histogram(void **state)
{
	(void)state;
	check_histogram((struct tap_histogram_shape){ 0, 10, 10, 4 }, (int64_t[]){ 1, 0, 2, 3 },
			"value |-------------------------------------------------- count\n"
			"   <0 |@                                                  1\n"
			"    0 |                                                   0\n"
			"   10 |@@                                                 2\n"
			"  >10 |@@@                                                3\n\n");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(numbers),
		cmocka_unit_test(widths),
		cmocka_unit_test(characters_and_bytes),
		cmocka_unit_test(overflow_is_counted_but_not_stored),
		cmocka_unit_test(binary_for_the_other_byte_order),
		cmocka_unit_test(memory_directives_are_found),
		cmocka_unit_test(log_histogram),
		cmocka_unit_test(linear_histogram),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
