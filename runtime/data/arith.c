// SPDX-License-Identifier: GPL-2.0-or-later
/* 64-bit division that needs no help from libgcc, which 32-bit kernels do not export. */
#include "tap/arith.h"

/* Long division, one step for each bit by which the dividend is the longer. */
static uint64_t divide_by_shifting(uint64_t dividend, uint64_t divisor)
{
	uint64_t quotient = 0;

	if (dividend < divisor)
		return 0;

	int steps = __builtin_clzll(divisor) - __builtin_clzll(dividend);

	for (divisor <<= steps; steps >= 0; steps--, divisor >>= 1) {
		quotient <<= 1;
		if (dividend >= divisor) {
			dividend -= divisor;
			quotient |= 1;
		}
	}
	return quotient;
}

uint64_t tap_unsigned_divide(uint64_t dividend, uint64_t divisor, uint64_t *rest)
{
	unsigned long short_dividend = dividend, short_divisor = divisor;
	uint64_t quotient;

	if (short_dividend == dividend && short_divisor == divisor)
		quotient = short_dividend / short_divisor;
	else
		quotient = divide_by_shifting(dividend, divisor);
	if (rest)
		*rest = dividend - quotient * divisor;
	return quotient;
}

static uint64_t magnitude(int64_t value)
{
	return value < 0 ? -(uint64_t)value : (uint64_t)value;
}

int64_t tap_divide(int64_t dividend, int64_t divisor)
{
	uint64_t quotient = tap_unsigned_divide(magnitude(dividend), magnitude(divisor), NULL);

	return (int64_t)((dividend < 0) != (divisor < 0) ? -quotient : quotient);
}

int64_t tap_remainder(int64_t dividend, int64_t divisor)
{
	uint64_t rest;

	tap_unsigned_divide(magnitude(dividend), magnitude(divisor), &rest);
	return (int64_t)(dividend < 0 ? -rest : rest);
}
