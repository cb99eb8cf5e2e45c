// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The script language's 64-bit arithmetic where C's differs, or needs a library that 32-bit kernels
 * do not export. The unit is data/arith.
 */
#pragma once

#include "tap/types.h"

/*
 * None of these accepts a divisor of 0. The most negative number divided by -1 is itself. `rest`
 * may be NULL.
 */
uint64_t tap_unsigned_divide(uint64_t dividend, uint64_t divisor, uint64_t *rest);
int64_t tap_divide(int64_t dividend, int64_t divisor);
int64_t tap_remainder(int64_t dividend, int64_t divisor);

static inline int64_t tap_shift_left(int64_t value, int64_t count)
{
	return (int64_t)((uint64_t)value << (count & 63));
}

static inline int64_t tap_shift_right(int64_t value, int64_t count)
{
	return value >> (count & 63);
}

static inline int64_t tap_shift_right_unsigned(int64_t value, int64_t count)
{
	return (int64_t)((uint64_t)value >> (count & 63));
}
