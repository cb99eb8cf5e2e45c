// SPDX-License-Identifier: GPL-2.0-or-later
/* Fuzzes printf formats: the formatter must take exactly the values that the translator counts. */
#include <assert.h>
#include <stdlib.h>

#include "ast/format.h"
#include "tap/format.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

enum {
	HEADER = 9,
	LARGEST_AMOUNT = 9999
};

/* The runtime fetches the bytes of %m and %M, as many as the precision asks for. */
static const char memory[LARGEST_AMOUNT + 1];

static bool has_long_number(const char *format)
{
	for (; *format; format++)
		if (strspn(format, "0123456789") > 4)
			return true;
	return false;
}

static union tap_value value_for(struct format_value wanted, int64_t number)
{
	if (wanted.conversion == 'm' || wanted.conversion == 'M')
		return (union tap_value){ .string = memory };
	if (wanted.type == TYPE_STRING)
		return (union tap_value){ .string = number & 1 ? "" : "a string" };
	return (union tap_value){ .number = number };
}

static void format_twice(const char *format, const format_value_vec *wanted, int64_t number,
			 size_t capacity)
{
	union tap_value *values = malloc(wanted->count * sizeof(*values));
	struct tap_text cut = { malloc(capacity), capacity, 0 };
	struct tap_text roomy = { malloc(capacity + 100), capacity + 100, 0 };

	for (size_t i = 0; i < wanted->count; i++)
		values[i] = value_for(wanted->items[i], number);
	tap_format(&cut, format, values);
	tap_format(&roomy, format, values);
	assert(cut.length == roomy.length);
	assert(memcmp(cut.data, roomy.data, cut.length < capacity ? cut.length : capacity) == 0);
	free(roomy.data);
	free(cut.data);
	free(values);
}

/* The input is the output's capacity, a number for every value, and the format. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	if (size < HEADER)
		return 0;

	struct diag diag = { .arena = arena_new() };
	char *format = strndup((const char *)data + HEADER, size - HEADER);
	bool reads_memory = strpbrk(format, "mM");
	format_value_vec wanted = { 0 };
	int64_t number;

	memcpy(&number, data + 1, sizeof(number));
	if (format_parse(&diag, NULL, format, &wanted) &&
	    !(reads_memory && has_long_number(format)))
		format_twice(format, &wanted, reads_memory ? number % LARGEST_AMOUNT : number,
			     data[0]);
	free(format);
	arena_free(diag.arena);
	return 0;
}
