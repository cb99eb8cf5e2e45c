// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Doubles held as their 64 bits, computed without the floating-point unit. The unit is data/float.
 */
#pragma once

#include "tap/types.h"

enum tap_rounding {
	TAP_ROUND_NEAREST_EVEN,
	TAP_ROUND_TO_ZERO,
	TAP_ROUND_DOWN,
	TAP_ROUND_UP,
	TAP_ROUND_NEAREST_AWAY,
	TAP_ROUND_ODD = 6,
};

uint64_t tap_float_from_long(int64_t value);
uint64_t tap_float_from_single(uint32_t bits);

/* False if the result does not fit, as for an infinity or a NaN. */
bool tap_float_to_long(uint64_t x, enum tap_rounding mode, int64_t *result);

uint64_t tap_float_add(uint64_t a, uint64_t b);
uint64_t tap_float_multiply(uint64_t a, uint64_t b);
uint64_t tap_float_divide(uint64_t a, uint64_t b);
uint64_t tap_float_remainder(uint64_t a, uint64_t b); /* as C's remainder() */
uint64_t tap_float_sqrt(uint64_t a);
bool tap_float_equal(uint64_t a, uint64_t b);
bool tap_float_less(uint64_t a, uint64_t b);

/* Decimal text, with an optional sign, point and exponent. False for anything else. */
bool tap_float_parse(const char *text, uint64_t *result);

enum {
	TAP_FLOAT_MAX_PRECISION = 300
};

/* As "%.*f", but ties round away from zero. `size` is at least 5. */
void tap_float_format(char *out, int size, uint64_t x, int precision);
