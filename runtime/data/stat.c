// SPDX-License-Identifier: GPL-2.0-or-later
/* Histograms, variance, and the merging and reading of statistics. */
// needs: data/arith
#include "tap/stat.h"
#include "tap/arith.h"

/*
 * The variance is (n * sum of squares - square of sum) / (n * (n - 1)). With sums that cannot
 * overflow, that is exact for any samples. Wide numbers have their lowest word first.
 */
struct variance {
	uint64_t sum[2], squares[3];
};

enum {
	WIDEST = 4
};

static const int64_t zeros[TAP_STAT_BYTES(TAP_HISTOGRAM_MAX_BUCKETS, true) / sizeof(int64_t)];
const struct tap_stat *const tap_empty_stat = (const struct tap_stat *)zeros;

static unsigned linear_bucket(const struct tap_histogram_shape *shape, int64_t value)
{
	if (value < shape->low)
		return 0;

	uint64_t steps = tap_unsigned_divide((uint64_t)value - shape->low, shape->step, NULL);

	return steps < shape->bucket_count - 2 ? steps + 1 : shape->bucket_count - 1;
}

static struct variance *variance_of(const struct tap_stat *stat, const struct tap_stat_shape *shape)
{
	return (struct variance *)&stat->buckets[shape->histogram.bucket_count];
}

/* Adds to the word at `at`, and carries. */
static void add_wide(uint64_t *number, unsigned words, unsigned at, uint64_t addend)
{
	for (; at < words && addend; at++) {
		number[at] += addend;
		addend = number[at] < addend;
	}
}

static void add_product(uint64_t *number, unsigned words, unsigned at, uint64_t left,
			uint64_t right)
{
	uint64_t left_low = (uint32_t)left, right_low = (uint32_t)right;
	uint64_t low = left_low * right_low;
	uint64_t middle = (left >> 32) * right_low + (low >> 32);
	uint64_t other_middle = left_low * (right >> 32) + (uint32_t)middle;

	add_wide(number, words, at, other_middle << 32 | (uint32_t)low);
	add_wide(number, words, at + 1,
		 (left >> 32) * (right >> 32) + (middle >> 32) + (other_middle >> 32));
}

static void negate_wide(uint64_t *number, unsigned words)
{
	for (unsigned i = 0; i < words; i++)
		number[i] = ~number[i];
	add_wide(number, words, 0, 1);
}

/* The divisor is below 2^63. */
static void divide_wide(uint64_t *number, uint64_t divisor)
{
	uint64_t rest = 0;

	for (int i = WIDEST - 1; i >= 0; i--) {
		if (!rest) {
			number[i] = tap_unsigned_divide(number[i], divisor, &rest);
			continue;
		}
		for (int bit = 0; bit < 64; bit++) {
			rest = rest << 1 | number[i] >> 63;
			number[i] = number[i] << 1 | (rest >= divisor);
			rest -= rest >= divisor ? divisor : 0;
		}
	}
}

static void add_to_variance(struct tap_stat *stat, const struct tap_stat_shape *shape,
			    int64_t value)
{
	struct variance *sums = variance_of(stat, shape);
	uint64_t size = value < 0 ? -(uint64_t)value : (uint64_t)value;

	add_wide(sums->sum, 2, 0, (uint64_t)value);
	sums->sum[1] -= value < 0;
	add_product(sums->squares, 3, 0, size, size);
}

static int64_t variance(const struct tap_stat *stat, const struct tap_stat_shape *shape)
{
	struct variance sums = *variance_of(stat, shape);
	uint64_t spread[WIDEST] = { 0 };

	if (stat->count < 2)
		return 0;
	if (sums.sum[1] >> 63)
		negate_wide(sums.sum, 2);
	for (unsigned i = 0; i < 4; i++)
		add_product(spread, WIDEST, i / 2 + i % 2, sums.sum[i / 2], sums.sum[i % 2]);
	negate_wide(spread, WIDEST);
	for (unsigned i = 0; i < 3; i++)
		add_product(spread, WIDEST, i, sums.squares[i], (uint64_t)stat->count);
	divide_wide(spread, (uint64_t)stat->count);
	divide_wide(spread, (uint64_t)stat->count - 1);
	return spread[3] || spread[2] || spread[1] || spread[0] >> 63 ? TAP_VARIANCE_OVERFLOW
								      : (int64_t)spread[0];
}

void tap_stat_add_shaped(struct tap_stat *stat, const struct tap_stat_shape *shape, int64_t value)
{
	if (shape->histogram.step)
		stat->buckets[linear_bucket(&shape->histogram, value)]++;
	else if (shape->histogram.bucket_count)
		stat->buckets[tap_log_bucket(value)]++;
	if (shape->has_variance)
		add_to_variance(stat, shape, value);
}

void tap_stat_clear(struct tap_stat *stat, const struct tap_stat_shape *shape)
{
	stat->count = stat->sum = stat->min = stat->max = 0;
	if (!shape)
		return;
	for (unsigned i = 0; i < shape->histogram.bucket_count; i++)
		stat->buckets[i] = 0;
	if (shape->has_variance)
		*variance_of(stat, shape) = (struct variance){ 0 };
}

void tap_stat_drain(struct tap_stat *total, struct tap_stat *part,
		    const struct tap_stat_shape *shape)
{
	if (!part->count)
		return;
	if (!total->count || part->min < total->min)
		total->min = part->min;
	if (!total->count || part->max > total->max)
		total->max = part->max;
	total->count += part->count;
	total->sum += part->sum;
	for (unsigned i = 0; shape && i < shape->histogram.bucket_count; i++)
		total->buckets[i] += part->buckets[i];
	tap_stat_clear(part, shape);
}

int64_t tap_stat_extract(const struct tap_stat *stat, const struct tap_stat_shape *shape,
			 enum tap_extractor extractor)
{
	switch (extractor) {
	case TAP_COUNT:
		return stat->count;
	case TAP_SUM:
		return stat->sum;
	case TAP_MIN:
		return stat->min;
	case TAP_MAX:
		return stat->max;
	case TAP_AVG:
		return stat->count ? tap_divide(stat->sum, stat->count) : 0;
	case TAP_VARIANCE:
		return variance(stat, shape);
	}
	return 0;
}
