// SPDX-License-Identifier: GPL-2.0-or-later
/* Histograms, variance, and the merging and reading of statistics. */
// needs: data/arith
#include "tap/stat.h"
#include "tap/arith.h"

/* Welford's running figures, on values scaled up by the shape's shift. */
struct variance {
	int64_t mean, squares;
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

static void add_to_variance(struct tap_stat *stat, const struct tap_stat_shape *shape,
			    int64_t value)
{
	struct variance *variance = variance_of(stat, shape);
	int64_t scaled = tap_shift_left(value, shape->variance_shift);
	int64_t distance = scaled - variance->mean;

	variance->mean += tap_divide(distance, stat->count);
	variance->squares += distance * (scaled - variance->mean);
}

/*
 * The running mean is rounded at each step, so its distance from the true mean is added back. This
 * gives the very figures that stap(1) documents.
 */
static int64_t variance(const struct tap_stat *stat, const struct tap_stat_shape *shape)
{
	if (stat->count < 2)
		return 0;

	const struct variance *running = variance_of(stat, shape);
	int64_t freedom = stat->count - 1;
	int64_t mean = tap_divide(tap_shift_left(stat->sum, shape->variance_shift), stat->count);
	int64_t drift = running->mean - mean;
	int64_t squares = freedom * tap_divide(running->squares, freedom);
	int64_t scaled = tap_divide(squares + stat->count * drift * drift, freedom);

	return scaled >> shape->variance_shift >> shape->variance_shift;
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
