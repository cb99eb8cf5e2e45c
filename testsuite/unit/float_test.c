// SPDX-License-Identifier: GPL-2.0-or-later
/* The software floating point, held against this machine's own on seeded random operands. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "tap/float.h"

enum {
	ROUNDS = 40000
};

static uint64_t bits_of(double value)
{
	uint64_t bits;

	memcpy(&bits, &value, sizeof(bits));
	return bits;
}

static double value_of(uint64_t bits)
{
	double value;

	memcpy(&value, &bits, sizeof(value));
	return value;
}

static uint64_t random_bits(void)
{
	return (uint64_t)random() << 42 ^ (uint64_t)random() << 21 ^ random();
}

/* Edge cases, small numbers that meet ties, subnormals, and any bits at all. */
static double random_operand(void)
{
	static const double edges[] = {
		0,	   -0.0,   1,	      -1,	 INFINITY,
		-INFINITY, NAN,	   0x1p-1074, 0x1p-1022, 0x1.fffffffffffffp1023,
		0x1p63,	   -0x1p63
	};

	switch (random() % 6) {
	case 0:
		return edges[random() % (sizeof(edges) / sizeof(*edges))];
	case 1:
		return (random() % 81 - 40) / 4.0;
	case 2:
		return value_of(random_bits() & 0x801fffffffffffff);
	case 3:
		return value_of(random_bits());
	default:
		return ldexp((int64_t)random_bits(), random() % 70 - 68);
	}
}

static void assert_same(uint64_t ours, double expected)
{
	if (isnan(expected))
		assert_true(isnan(value_of(ours)));
	else
		assert_int_equal(ours, bits_of(expected));
}

static void arithmetic(void **state)
{
	(void)state;
	for (int i = 0; i < ROUNDS; i++) {
		double x = random_operand(), y = random_operand();
		uint64_t a = bits_of(x), b = bits_of(y);

		assert_same(tap_float_add(a, b), x + y);
		assert_same(tap_float_multiply(a, b), x * y);
		assert_same(tap_float_divide(a, b), x / y);
		assert_same(tap_float_sqrt(a), sqrt(x));
		assert_int_equal(tap_float_less(a, b), x < y);
		assert_int_equal(tap_float_equal(a, b), x == y);
		if (remainder(x, y) == 0) /* glibc's zero can have the wrong sign */
			assert_true(value_of(tap_float_remainder(a, b)) == 0);
		else
			assert_same(tap_float_remainder(a, b), remainder(x, y));
	}
}

static void conversions(void **state)
{
	double (*const rounders[])(double) = { nearbyint, trunc, floor, ceil, round };

	(void)state;
	for (int i = 0; i < ROUNDS; i++) {
		int64_t whole = (int64_t)random_bits() >> random() % 64, result;
		double x = random_operand(), rounded = rounders[i % 5](x);
		bool fits = rounded >= -0x1p63 && rounded < 0x1p63;
		uint32_t single_bits = random_bits();
		float single;

		memcpy(&single, &single_bits, sizeof(single));
		assert_same(tap_float_from_single(single_bits), single);
		assert_same(tap_float_from_long(whole), whole);
		assert_int_equal(tap_float_to_long(bits_of(x), i % 5, &result), fits);
		if (fits)
			assert_int_equal(result, (int64_t)rounded);
	}
}

static void parsing(void **state)
{
	static const char *const invalid[] = { "", "-", ".", "1e", "1.2.3", "1x", "e5", " 1" };
	uint64_t result;
	char text[400];

	(void)state;
	for (int i = 0; i < ROUNDS / 4; i++) {
		snprintf(text, sizeof(text), "%ld.%lde%ld", random() % 2000 - 1000, random(),
			 i % 2 ? random() % 700 - 350 : random() % 10);
		assert_true(tap_float_parse(text, &result));
		assert_same(result, strtod(text, NULL));
	}
	for (size_t i = 0; i < sizeof(invalid) / sizeof(*invalid); i++)
		assert_false(tap_float_parse(invalid[i], &result));
}

static void formatting(void **state)
{
	char ours[400], expected[400], longer[1500];

	(void)state;
	for (int i = 0; i < ROUNDS / 4; i++) {
		double x = random_operand();
		int precision = random() % 25;

		snprintf(longer, sizeof(longer), "%.*f", precision + 60, x);

		const char *rest = longer + strlen(longer) - (isfinite(x) ? 60 : 0);

		if (!isfinite(x) || (*rest == '5' && strspn(rest + 1, "0") == 59))
			continue; /* printf rounds a tie to even */
		snprintf(expected, sizeof(expected), "%.*f", precision, x);
		tap_float_format(ours, sizeof(ours), bits_of(x), precision);
		assert_string_equal(ours, expected);
	}
	tap_float_format(ours, sizeof(ours), bits_of(-0.125), 2);
	assert_string_equal(ours, "-0.13");
	tap_float_format(ours, 5, bits_of(123456.5), 2);
	assert_string_equal(ours, "1234");
	tap_float_format(ours, 5, bits_of(-INFINITY), 2);
	assert_string_equal(ours, "-inf");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(arithmetic),
		cmocka_unit_test(conversions),
		cmocka_unit_test(parsing),
		cmocka_unit_test(formatting),
	};

	srandom(1);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
