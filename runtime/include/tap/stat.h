// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Statistics: what `<<<` accumulates and the @ operators read. All zeros is an empty statistic. The
 * unit is data/stat.
 */
#pragma once

#include "tap/format.h"
#include "tap/layout.h"

/* What a statistic keeps beyond the four figures that all have. */
struct tap_stat_shape {
	struct tap_histogram_shape histogram; /* with no buckets, if there is none */
	bool has_variance;
};

struct tap_stat {
	int64_t count, sum, min, max;
	int64_t buckets[]; /* followed by the variance's sums */
};

enum tap_extractor {
	TAP_COUNT,
	TAP_SUM,
	TAP_MIN,
	TAP_MAX,
	TAP_AVG,
	TAP_VARIANCE
};

/* The variance, if it is too large for a number. */
#define TAP_VARIANCE_OVERFLOW ((int64_t)(~(uint64_t)0 >> 1))

/* What a missing element of an array reads as. It has room for every shape. */
extern const struct tap_stat *const tap_empty_stat;

/* Everywhere, `shape` is NULL for a statistic with neither histogram nor variance. */
void tap_stat_add_shaped(struct tap_stat *stat, const struct tap_stat_shape *shape, int64_t value);
void tap_stat_clear(struct tap_stat *stat, const struct tap_stat_shape *shape);
/* Adds `part` to `total` and clears it. A variance is not kept in parts. */
void tap_stat_drain(struct tap_stat *total, struct tap_stat *part,
		    const struct tap_stat_shape *shape);
/* Every figure of an empty statistic is 0. */
int64_t tap_stat_extract(const struct tap_stat *stat, const struct tap_stat_shape *shape,
			 enum tap_extractor extractor);

static inline unsigned tap_log_bucket(int64_t value)
{
	if (value > 0)
		return TAP_HISTOGRAM_LOG_ZERO + (64 - __builtin_clzll(value));
	if (value < 0)
		return TAP_HISTOGRAM_LOG_ZERO - (64 - __builtin_clzll(-(uint64_t)value));
	return TAP_HISTOGRAM_LOG_ZERO;
}

static inline void tap_stat_add(struct tap_stat *stat, const struct tap_stat_shape *shape,
				int64_t value)
{
	if (TAP_UNLIKELY(!stat->count || value < stat->min || value > stat->max)) {
		if (!stat->count || value < stat->min)
			stat->min = value;
		if (!stat->count || value > stat->max)
			stat->max = value;
	}
	stat->count++;
	stat->sum += value;
	if (!shape)
		return;
	if (shape->histogram.step || shape->has_variance)
		tap_stat_add_shaped(stat, shape, value);
	else
		stat->buckets[tap_log_bucket(value)]++;
}

/* The type of a statistic with room for what its shape needs. */
#define TAP_STAT_OF(bytes)                 \
	union {                            \
		struct tap_stat stat;      \
		int64_t room[(bytes) / 8]; \
	}
