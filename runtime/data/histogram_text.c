// SPDX-License-Identifier: GPL-2.0-or-later
/* Draws a histogram as a table of bars, leaving out long runs of empty buckets. */
// needs: data/format
#include "tap/format.h"

enum {
	BAR_WIDTH = 50,
	MARGIN = 2, /* empty rows kept on each side of a used one */
	MIN_LABEL_WIDTH = sizeof("value") - 1,
};

struct chart {
	const struct tap_histogram_shape *shape;
	const int64_t *buckets;
	int first, last; /* the rows to draw */
	uint64_t scale; /* samples for each mark of a bar */
	int label_width, count_width;
};

/* By shifting, since 32-bit kernels have no 64-bit division. */
static uint64_t divide(uint64_t dividend, uint64_t divisor)
{
	uint64_t quotient = 0;

	for (int bit = 63; bit >= 0; bit--) {
		if (dividend >> bit >= divisor) {
			dividend -= divisor << bit;
			quotient |= 1ULL << bit;
		}
	}
	return quotient;
}

static int decimal_width(int64_t number)
{
	struct tap_text counter = { 0 };

	tap_format(&counter, "%d", &(union tap_value){ .number = number });
	return counter.length;
}

/* "<" and ">" mark the two buckets for what is out of a linear histogram's range. */
static const char *row_mark(const struct tap_histogram_shape *shape, int row)
{
	if (shape->step && row == 0)
		return "<";
	return shape->step && row == (int)shape->bucket_count - 1 ? ">" : "";
}

static int64_t row_value(const struct tap_histogram_shape *shape, int row)
{
	if (shape->step) {
		int steps = row == 0 ? 0 : *row_mark(shape, row) ? row - 2 : row - 1;

		return (uint64_t)shape->low + (uint64_t)shape->step * steps;
	}
	if (row < TAP_HISTOGRAM_LOG_ZERO)
		return -(1ULL << (TAP_HISTOGRAM_LOG_ZERO - 1 - row));
	return row == TAP_HISTOGRAM_LOG_ZERO ? 0 : 1ULL << (row - TAP_HISTOGRAM_LOG_ZERO - 1);
}

static int label_width(const struct tap_histogram_shape *shape, int row)
{
	return decimal_width(row_value(shape, row)) + (*row_mark(shape, row) != 0);
}

static void choose_rows(struct chart *chart)
{
	int end = chart->shape->bucket_count - 1, first = 0, last = end;
	int lowest = 0, highest = end;

	while (first < end && !chart->buckets[first])
		first++;
	while (last > first && !chart->buckets[last])
		last--;
	if (chart->shape->step) {
		lowest = first == 0 ? 0 : 1;
		highest = chart->buckets[end] ? end : end - 1;
	} else if (first >= TAP_HISTOGRAM_LOG_ZERO) {
		lowest = TAP_HISTOGRAM_LOG_ZERO;
	}
	chart->first = first - MARGIN > lowest ? first - MARGIN : lowest;
	chart->last = last + MARGIN < highest ? last + MARGIN : highest;
}

static void measure(struct chart *chart)
{
	int first_width = label_width(chart->shape, chart->first);
	int last_width = label_width(chart->shape, chart->last);
	int64_t most = 0;

	for (int row = chart->first; row <= chart->last; row++)
		most = chart->buckets[row] > most ? chart->buckets[row] : most;
	chart->scale = most ? divide(most - 1, BAR_WIDTH) + 1 : 1;
	chart->count_width = decimal_width(most);
	chart->label_width = first_width > last_width ? first_width : last_width;
	if (chart->label_width < MIN_LABEL_WIDTH)
		chart->label_width = MIN_LABEL_WIDTH;
}

static void draw_row(struct tap_text *out, const struct chart *chart, int row)
{
	int64_t count = chart->buckets[row];
	int marks = count > 0 ? divide(count, chart->scale) : 0;

	tap_text_repeat(out, ' ', chart->label_width - label_width(chart->shape, row));
	tap_text_add_string(out, row_mark(chart->shape, row));
	tap_format(out, "%d |", &(union tap_value){ .number = row_value(chart->shape, row) });
	tap_text_repeat(out, '@', marks);
	tap_text_repeat(out, ' ', BAR_WIDTH - marks);
	tap_format(out, " %*d\n",
		   (union tap_value[]){ { .number = chart->count_width }, { .number = count } });
}

/* How many rows to leave out from this one on. */
static int rows_to_skip(const struct chart *chart, int row)
{
	int run = 0;

	for (int before = row - MARGIN; before < row; before++)
		if (before < chart->first || chart->buckets[before])
			return 0;
	while (row + run <= chart->last && !chart->buckets[row + run])
		run++;
	return run > MARGIN ? run - MARGIN : 0;
}

void tap_format_histogram(struct tap_text *out, const struct tap_histogram_shape *shape,
			  const int64_t *buckets)
{
	struct chart chart = { .shape = shape, .buckets = buckets };

	choose_rows(&chart);
	measure(&chart);
	tap_text_repeat(out, ' ', chart.label_width - MIN_LABEL_WIDTH);
	tap_text_add_string(out, "value |");
	tap_text_repeat(out, '-', BAR_WIDTH);
	tap_text_add_string(out, " count\n");
	for (int row = chart.first; row <= chart.last; row++) {
		int skipped = rows_to_skip(&chart, row);

		if (skipped) {
			tap_text_repeat(out, ' ', chart.label_width);
			tap_text_add_string(out, " ~\n");
			row += skipped;
		}
		draw_row(out, &chart, row);
	}
	tap_text_add_char(out, '\n');
}
