// SPDX-License-Identifier: GPL-2.0-or-later
/* The fp_ functions: scripts hold a double's bits in a long. */
// needs: data/float data/string
#include "tap/float.h"

#include "tap/string.h"

int64_t tap_fn_long_to_fp(struct tap_context *c, int64_t input)
{
	return tap_float_from_long(input);
}
int64_t tap_fn_fp32_to_fp64(struct tap_context *c, int64_t input)
{
	return tap_float_from_single(input);
}
int64_t tap_fn_fp_add(struct tap_context *c, int64_t a, int64_t b)
{
	return tap_float_add(a, b);
}
int64_t tap_fn_fp_mul(struct tap_context *c, int64_t a, int64_t b)
{
	return tap_float_multiply(a, b);
}
int64_t tap_fn_fp_div(struct tap_context *c, int64_t a, int64_t b)
{
	return tap_float_divide(a, b);
}
int64_t tap_fn_fp_rem(struct tap_context *c, int64_t a, int64_t b)
{
	return tap_float_remainder(a, b);
}
int64_t tap_fn_fp_sqrt(struct tap_context *c, int64_t a)
{
	return tap_float_sqrt(a);
}
int64_t tap_fn_fp_eq(struct tap_context *c, int64_t a, int64_t b)
{
	return tap_float_equal(a, b);
}
int64_t tap_fn_fp_lt(struct tap_context *c, int64_t a, int64_t b)
{
	return tap_float_less(a, b);
}

int64_t tap_fn_fp_to_long(struct tap_context *c, int64_t x, int64_t mode, int64_t exact)
{
	int64_t result = 0;

	if ((mode < 0 || mode > TAP_ROUND_NEAREST_AWAY) && mode != TAP_ROUND_ODD)
		tap_fail(c, "there is no rounding mode %lld", mode);
	else if (!tap_float_to_long(x, mode, &result))
		tap_fail(c, "the floating-point number does not fit in a long");
	return result;
}

int64_t tap_fn_string_to_fp(struct tap_context *c, const char *input)
{
	uint64_t result = 0;

	if (!tap_float_parse(input, &result))
		tap_fail(c, "\"%.64s\" is not a decimal number", input);
	return result;
}

const char *tap_fn_fp_to_string(struct tap_context *c, char *out, int64_t x, int64_t precision)
{
	if (precision < 0 || precision > TAP_FLOAT_MAX_PRECISION) {
		tap_fail(c, "the precision must be from 0 to %d, not %lld", TAP_FLOAT_MAX_PRECISION,
			 precision);
		return "";
	}
	tap_float_format(c->scratch, TAP_SCRATCH_SIZE, x, precision);
	return tap_string_copy(c, out, c->scratch);
}
