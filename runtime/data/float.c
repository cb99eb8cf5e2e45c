// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * IEEE 754 double precision in integer arithmetic, since a probe may not touch the floating-point
 * unit. Results are rounded to nearest, ties to even. Nothing here divides a 64-bit number, which
 * 32-bit kernels cannot link.
 */
#include "tap/float.h"

#define SIGN (1ULL << 63)
#define INFINITE (0x7ffULL << 52)
#define NOT_A_NUMBER (0xfffULL << 51)
#define HIDDEN_BIT (1ULL << 52)
#define TOP_BIT (1ULL << 62)

/* A finite, non-zero magnitude: mantissa * 2^exponent. */
struct magnitude {
	uint64_t mantissa;
	int exponent;
};

static bool is_nan(uint64_t x)
{
	return (x & ~SIGN) > INFINITE;
}
static bool is_infinite(uint64_t x)
{
	return (x & ~SIGN) == INFINITE;
}
static bool is_zero(uint64_t x)
{
	return !(x & ~SIGN);
}

/* The mantissa's highest bit is bit 52, subnormal numbers included. */
static struct magnitude unpack(uint64_t x)
{
	int biased = x >> 52 & 0x7ff;
	struct magnitude m = { x & (HIDDEN_BIT - 1), (biased ? biased : 1) - 1075 };

	if (biased)
		m.mantissa |= HIDDEN_BIT;
	for (; m.mantissa && m.mantissa < HIDDEN_BIT; m.mantissa <<= 1)
		m.exponent--;
	return m;
}

/* Shifts right, and keeps in the lowest bit whether anything was lost. */
static uint64_t shift_sticky(uint64_t value, int count)
{
	if (count >= 64)
		return value != 0;
	return value >> count | ((value & ((1ULL << count) - 1)) != 0);
}

/* The double nearest to mantissa * 2^exponent. */
static uint64_t pack(uint64_t sign, uint64_t mantissa, int exponent)
{
	if (!mantissa)
		return sign;
	if (mantissa & SIGN) {
		mantissa = shift_sticky(mantissa, 1);
		exponent++;
	}
	for (; mantissa < TOP_BIT; mantissa <<= 1)
		exponent--;

	int biased = exponent + 62 + 1023;
	if (biased >= 0x7ff)
		return sign | INFINITE;
	if (biased < 1) {
		mantissa = shift_sticky(mantissa, 1 - biased);
		biased = 1;
	}
	mantissa = (mantissa + 0x1ff + (mantissa >> 10 & 1)) >> 10;
	/* The hidden bit, and a carry out of rounding, add into the exponent field. */
	return sign | (((uint64_t)(biased - 1) << 52) + mantissa);
}

uint64_t tap_float_from_long(int64_t value)
{
	return value < 0 ? pack(SIGN, -(uint64_t)value, 0) : pack(0, value, 0);
}

uint64_t tap_float_from_single(uint32_t bits)
{
	uint64_t sign = (uint64_t)(bits >> 31) << 63, fraction = bits & 0x7fffff;
	int biased = bits >> 23 & 0xff;

	if (biased == 0xff)
		return sign | (fraction ? NOT_A_NUMBER : INFINITE);
	return biased ? pack(sign, fraction | 0x800000, biased - 150) : pack(sign, fraction, -149);
}

/* `quarters` is the fraction: 0 none, 1 below a half, 2 exactly a half, 3 above. */
static bool rounds_away(enum tap_rounding mode, bool negative, bool odd, int quarters)
{
	switch (mode) {
	case TAP_ROUND_NEAREST_EVEN:
		return quarters == 3 || (quarters == 2 && odd);
	case TAP_ROUND_DOWN:
		return quarters && negative;
	case TAP_ROUND_UP:
		return quarters && !negative;
	case TAP_ROUND_NEAREST_AWAY:
		return quarters >= 2;
	case TAP_ROUND_ODD:
		return quarters && !odd;
	default:
		return false;
	}
}

bool tap_float_to_long(uint64_t x, enum tap_rounding mode, int64_t *result)
{
	struct magnitude m = unpack(x);
	bool negative = x & SIGN;
	uint64_t whole;

	if (m.exponent > 11)
		return false;
	if (m.exponent >= 0) {
		whole = m.mantissa << m.exponent;
	} else {
		uint64_t scaled = shift_sticky(m.mantissa << 2, -m.exponent);

		whole = scaled >> 2;
		whole += rounds_away(mode, negative, whole & 1, scaled & 3);
	}
	*result = negative ? -whole : whole;
	return whole < SIGN + negative;
}

uint64_t tap_float_add(uint64_t a, uint64_t b)
{
	if ((a & ~SIGN) < (b & ~SIGN)) {
		uint64_t larger = b;

		b = a;
		a = larger;
	}
	if (is_nan(a) || (is_infinite(a) && a == (b ^ SIGN)))
		return NOT_A_NUMBER;
	if (a == (b ^ SIGN))
		return 0;
	if (is_infinite(a) || is_zero(b))
		return a;

	struct magnitude x = unpack(a), y = unpack(b);
	uint64_t large = x.mantissa << 10;
	uint64_t small = shift_sticky(y.mantissa << 10, x.exponent - y.exponent);
	return pack(a & SIGN, (a ^ b) & SIGN ? large - small : large + small, x.exponent - 10);
}

uint64_t tap_float_multiply(uint64_t a, uint64_t b)
{
	uint64_t sign = (a ^ b) & SIGN;

	if (is_nan(a) || is_nan(b))
		return NOT_A_NUMBER;
	if (is_infinite(a) || is_infinite(b))
		return is_zero(a) || is_zero(b) ? NOT_A_NUMBER : sign | INFINITE;

	struct magnitude x = unpack(a), y = unpack(b);
	uint64_t x_high = x.mantissa >> 32, x_low = (uint32_t)x.mantissa;
	uint64_t y_high = y.mantissa >> 32, y_low = (uint32_t)y.mantissa;
	uint64_t low = x_low * y_low;
	uint64_t middle = x_high * y_low + x_low * y_high + (low >> 32);
	uint64_t top = (x_high * y_high << 20) + shift_sticky(middle, 12);
	return pack(sign, top | ((uint32_t)low != 0), x.exponent + y.exponent + 44);
}

uint64_t tap_float_divide(uint64_t a, uint64_t b)
{
	uint64_t sign = (a ^ b) & SIGN, quotient = 0;

	if (is_nan(a) || is_nan(b) || (is_infinite(a) && is_infinite(b)) ||
	    (is_zero(a) && is_zero(b)))
		return NOT_A_NUMBER;
	if (is_infinite(a) || is_zero(b))
		return sign | INFINITE;
	if (is_infinite(b))
		return sign;

	struct magnitude x = unpack(a), y = unpack(b);
	for (int bit = 0; bit <= 62; bit++) {
		quotient <<= 1;
		if (x.mantissa >= y.mantissa) {
			x.mantissa -= y.mantissa;
			quotient |= 1;
		}
		x.mantissa <<= 1;
	}
	return pack(sign, quotient | (x.mantissa != 0), x.exponent - y.exponent - 62);
}

uint64_t tap_float_remainder(uint64_t a, uint64_t b)
{
	if (is_nan(a) || is_nan(b) || is_infinite(a) || is_zero(b))
		return NOT_A_NUMBER;

	struct magnitude x = unpack(a), y = unpack(b);
	if (is_infinite(b) || is_zero(a) || x.exponent < y.exponent - 1)
		return a;

	/* Work in units of half the divisor's last place, so that half the divisor is whole. */
	uint64_t divisor = y.mantissa << 1, rest = x.mantissa;
	bool odd = false;
	for (int shift = x.exponent - y.exponent + 1; shift > 0; shift--) {
		rest <<= 1;
		odd = rest >= divisor;
		if (odd)
			rest -= divisor;
	}
	if (rest > y.mantissa || (rest == y.mantissa && odd))
		return pack(~a & SIGN, divisor - rest, y.exponent - 1);
	return pack(a & SIGN, rest, y.exponent - 1);
}

uint64_t tap_float_sqrt(uint64_t a)
{
	if (is_zero(a) || a == INFINITE)
		return a;
	if (is_nan(a) || a & SIGN)
		return NOT_A_NUMBER;

	struct magnitude x = unpack(a);
	uint64_t digits = x.mantissa << (10 + (x.exponent & 1)), root = 0, rest = 0;
	for (int bit = 0; bit < 57; bit++) {
		rest = rest << 2 | digits >> 62;
		digits <<= 2;
		root <<= 1;
		if (rest > root << 1) {
			rest -= root << 1 | 1;
			root |= 1;
		}
	}
	return pack(0, root | (rest != 0), (x.exponent >> 1) - 30);
}

bool tap_float_equal(uint64_t a, uint64_t b)
{
	return !is_nan(a) && (a == b || is_zero(a | b));
}

bool tap_float_less(uint64_t a, uint64_t b)
{
	if (is_nan(a) || is_nan(b) || is_zero(a | b))
		return false;
	return (a | b) & SIGN ? a > b : a < b;
}

/* Decimal conversion is exact, on a fixed-point number wide enough for any double. */
enum {
	FRACTION_LIMBS = 71,
	LIMBS = FRACTION_LIMBS + 66,
	POINT = FRACTION_LIMBS * 16
};

/* Multiplies `count` limbs by ten and adds `carry`; returns what overflowed. */
static uint32_t times_ten(uint16_t *limbs, int count, uint32_t carry)
{
	for (int i = 0; i < count; i++) {
		carry += limbs[i] * 10;
		limbs[i] = carry;
		carry >>= 16;
	}
	return carry;
}

/* Divides by ten the `count` limbs with `rest` above them; returns the remainder. */
static uint32_t over_ten(uint16_t *limbs, int count, uint32_t rest)
{
	for (int i = count - 1; i >= 0; i--) {
		rest = rest << 16 | limbs[i];
		limbs[i] = rest / 10;
		rest %= 10;
	}
	return rest;
}

static int limbs_used(const uint16_t *limbs, int count)
{
	while (count && !limbs[count - 1])
		count--;
	return count;
}

static bool is_digit(char c)
{
	return c >= '0' && c <= '9';
}

static bool parse_exponent(const char *text, int *exponent)
{
	*exponent = 0;
	if (*text != 'e' && *text != 'E')
		return !*text;

	bool negative = *++text == '-';
	text += negative || *text == '+';
	if (!is_digit(*text))
		return false;
	for (; is_digit(*text); text++)
		if (*exponent < 100000)
			*exponent = *exponent * 10 + *text - '0';
	if (negative)
		*exponent = -*exponent;
	return !*text;
}

static uint64_t pack_limbs(uint64_t sign, const uint16_t *limbs, bool inexact)
{
	int top = limbs_used(limbs, LIMBS) * 16 - 1;
	uint64_t mantissa = 0;

	for (; top >= 0 && mantissa < TOP_BIT; top--)
		mantissa = mantissa << 1 | (limbs[top / 16] >> top % 16 & 1);
	if (top >= 0)
		inexact |= limbs_used(limbs, top / 16) ||
			   (uint16_t)(limbs[top / 16] << (15 - top % 16));
	return pack(sign, mantissa | inexact, top + 1 - POINT);
}

bool tap_float_parse(const char *text, uint64_t *result)
{
	uint16_t limbs[LIMBS] = { 0 };
	uint64_t sign = *text == '-' ? SIGN : 0;
	int digits = 0, significant = 0, scale = 0, exponent;
	bool after_point = false, inexact = false;

	text += sign || *text == '+';
	for (; is_digit(*text) || (*text == '.' && !after_point); text++) {
		if (*text == '.') {
			after_point = true;
			continue;
		}
		digits++;
		significant += significant || *text != '0';
		if (significant <= 300) {
			times_ten(limbs + FRACTION_LIMBS, LIMBS - FRACTION_LIMBS, *text - '0');
			scale -= after_point;
		} else {
			inexact |= *text != '0';
			scale += !after_point;
		}
	}
	if (!digits || !parse_exponent(text, &exponent))
		return false;

	for (scale += exponent; scale < 0 && limbs_used(limbs, LIMBS); scale++)
		inexact |= over_ten(limbs, limbs_used(limbs, LIMBS), 0) != 0;
	for (; scale > 0 && significant && !limbs[LIMBS - 1]; scale--)
		times_ten(limbs, LIMBS, 0);
	*result = pack_limbs(sign, limbs, inexact);
	return true;
}

/* Adds half a unit of the last printed place, so that cutting the digits off rounds them. */
static void add_half_unit(uint16_t *limbs, int precision)
{
	uint16_t half[FRACTION_LIMBS] = { [FRACTION_LIMBS - 1] = 0x8000 };
	uint32_t carry = 1;

	while (precision--)
		over_ten(half, FRACTION_LIMBS, 0);
	for (int i = 0; i < LIMBS; i++) {
		carry += limbs[i] + (i < FRACTION_LIMBS ? half[i] : 0);
		limbs[i] = carry;
		carry >>= 16;
	}
}

/* Writes the integer part's leading digits; returns how many. */
static int format_whole(char *out, int room, uint16_t *whole)
{
	int used = limbs_used(whole, LIMBS - FRACTION_LIMBS), length = 0;

	do {
		length += length < room;
		for (int i = length - 1; i > 0; i--)
			out[i] = out[i - 1];
		out[0] = '0' + over_ten(whole, used, 0);
	} while ((used = limbs_used(whole, used)));
	return length;
}

void tap_float_format(char *out, int size, uint64_t x, int precision)
{
	char *end = out + size - 1;
	struct magnitude m = unpack(x);
	uint16_t limbs[LIMBS] = { 0 };

	if (x & SIGN && !is_nan(x))
		*out++ = '-';
	if (is_nan(x) || is_infinite(x)) {
		__builtin_memcpy(out, is_nan(x) ? "nan" : "inf", 4);
		return;
	}
	for (int bit = POINT + m.exponent; m.mantissa; bit++, m.mantissa >>= 1)
		if (m.mantissa & 1)
			limbs[bit / 16] |= 1 << bit % 16;
	add_half_unit(limbs, precision);
	out += format_whole(out, end - out, limbs + FRACTION_LIMBS);
	if (precision && out < end)
		*out++ = '.';
	for (; precision && out < end; precision--)
		*out++ = '0' + times_ten(limbs, FRACTION_LIMBS, 0);
	*out = '\0';
}
