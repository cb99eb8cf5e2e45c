// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The runtime's strings, arithmetic, statistics, arrays and locks, in user space. Threads stand for
 * CPUs. It is built twice: with the sanitizers, and without, since only then are strings read a
 * word at a time.
 */
#include <pthread.h>
#include <sched.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cmocka.h>

#include "tap/arith.h"
#include "tap/map.h"
#include "testsuite/unit/endless_time.h"

enum {
	STRING_SIZE = 29,
	CPUS = 3,
	ADDER_OFFSET = 8,
	PARTIALS_OFFSET = 16,
	CPU_BYTES = 64 << 10,
};

const unsigned tap_string_size = STRING_SIZE;
const uint32_t tap_lock_patience = 1 << 30;
struct tap_context *tap_contexts;
struct tap_extent tap_constants;

static struct {
	struct tap_context context;
	int64_t frames[CPU_BYTES / 8];
} cpus[CPUS];
static struct tap_context *const c = &cpus[0].context;
static struct tap_map map;
static unsigned truncations;
static char message[256];

void tap_note_truncation(struct tap_context *context)
{
	(void)context;
	truncations++;
}

void tap_fail(struct tap_context *context, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(message, sizeof(message), format, arguments);
	va_end(arguments);
	context->error = message;
}

void tap_pause(void)
{
	sched_yield();
}

bool tap_is_nested(void)
{
	return false;
}

static int reset(void **state)
{
	(void)state;
	memset(cpus, 0, sizeof(cpus));
	for (unsigned i = 0; i < CPUS; i++)
		cpus[i].context =
			(struct tap_context){ .actions_left = 1000,
					      .next = i + 1 < CPUS ? &cpus[i + 1].context : NULL };
	tap_contexts = c;
	truncations = 0;
	srandom(1);
	return 0;
}

/* `keys` has an 'l' or an 's' for each key. */
static void make_map(const char *keys, enum tap_value_kind kind, uint32_t capacity)
{
	map = (struct tap_map){
		.name = "a",
		.capacity = capacity,
		.value_kind = kind,
		.value_bytes = kind == TAP_VALUE_STAT ? TAP_STAT_BYTES(0, false) : 8,
		.partials_offset = PARTIALS_OFFSET,
		.hash_bits = 64 - __builtin_clzll(capacity),
	};

	map.entry_bytes = sizeof(struct tap_entry) + map.value_bytes;
	for (; *keys; keys++) {
		map.string_keys |= (*keys == 's') << map.key_count;
		map.key_offsets[map.key_count++] = map.entry_bytes;
		map.entry_bytes += *keys == 's' ? TAP_STRING_BYTES(STRING_SIZE) : 8;
	}
	tap_map_init(&map, calloc(1, (sizeof(void *) << map.hash_bits) +
					     (size_t)capacity * map.entry_bytes));
}

static void put(int64_t key, int64_t value)
{
	*(int64_t *)tap_map_slot_long(c, &map, key) = value;
}

static int64_t key_of(struct tap_cursor *cursor)
{
	return *(int64_t *)tap_entry_key(cursor->map, cursor->entry, 0);
}

static const char *listed_keys(struct tap_order order, int64_t limit)
{
	static char text[64];
	struct tap_cursor cursor;
	size_t length = 0;

	tap_cursor_start(c, &cursor, &map, 0, order, limit);
	while (tap_cursor_next(c, &cursor))
		text[length++] = '0' + key_of(&cursor);
	text[length] = 0;
	return text;
}

static void strings_of_every_length_at_a_page_end(void **state)
{
	size_t page = sysconf(_SC_PAGESIZE);
	char *pages =
		mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	char *out = malloc(STRING_SIZE);

	(void)state;
	assert_int_equal(mprotect(pages + page, page, PROT_NONE), 0);
	for (unsigned length = 0; length < 40; length++) {
		for (unsigned gap = 0; gap < 9; gap++) {
			char *string = pages + page - gap - length - 1;
			bool fits = length < STRING_SIZE;

			memset(pages, 0x81, page);
			string[length] = 0;
			truncations = 0;
			assert_int_equal(tap_string_length(string), length);
			assert_int_equal(strlen(tap_string_copy(c, out, string)),
					 fits ? length : STRING_SIZE - 1);
			assert_int_equal(truncations, !fits);
			assert_int_equal(tap_string_equal(out, string), fits);
			assert_int_equal(tap_string_equal(string, out), fits);
		}
	}
	free(out);
	munmap(pages, 2 * page);
}

static void joining_may_overlap(void **state)
{
	char out[STRING_SIZE];

	(void)state;
	assert_string_equal(tap_string_join(c, out, "abcde", "fghij"), "abcdefghij");
	assert_string_equal(tap_string_append(c, out, out), "abcdefghijabcdefghij");
	assert_int_equal(truncations, 0);
	assert_string_equal(tap_string_append(c, out, out), "abcdefghijabcdefghijabcdefgh");
	assert_string_equal(tap_string_append(c, out, "x"), "abcdefghijabcdefghijabcdefgh");
	assert_int_equal(truncations, 2);
	assert_true(tap_string_compare("a", "\xe9") < 0);
	assert_true(tap_string_compare("ab", "a") > 0);
}

static void division_agrees_with_c(void **state)
{
	(void)state;
	for (int i = 0; i < 100000; i++) {
		int64_t a = (int64_t)((uint64_t)random() << 33 ^ random()) >> random() % 64;
		int64_t b = (int64_t)((uint64_t)random() << 33 ^ random()) >> random() % 64;

		if (!b || (a == INT64_MIN && b == -1))
			continue;
		assert_int_equal(tap_divide(a, b), a / b);
		assert_int_equal(tap_remainder(a, b), a % b);
	}
	assert_int_equal(tap_divide(INT64_MIN, -1), INT64_MIN);
	assert_int_equal(tap_remainder(INT64_MIN, -1), 0);
}

static int bucket_of(struct tap_histogram_shape histogram, int64_t sample)
{
	struct tap_stat_shape shape = { .histogram = histogram };
	struct tap_stat *stat = calloc(1, TAP_STAT_BYTES(histogram.bucket_count, false));
	int bucket = 0;

	tap_stat_add(stat, &shape, sample);
	while (!stat->buckets[bucket])
		bucket++;
	free(stat);
	return bucket;
}

static void samples_fall_in_their_buckets(void **state)
{
	struct tap_histogram_shape log = { .bucket_count = 128 };
	struct tap_histogram_shape linear = {
		.low = -10, .high = 10, .step = 5, .bucket_count = 7
	};
	static const int64_t cases[][3] = {
		{ INT64_MIN, 0, 0 }, { -11, 60, 0 }, { -10, 60, 1 },	    { -1, 63, 2 },
		{ 0, 64, 3 },	     { 1, 65, 3 },   { 3, 66, 3 },	    { 4, 67, 3 },
		{ 14, 68, 5 },	     { 15, 68, 6 },  { INT64_MAX, 127, 6 },
	};

	(void)state;
	for (size_t i = 0; i < sizeof(cases) / sizeof(*cases); i++) {
		assert_int_equal(bucket_of(log, cases[i][0]), cases[i][1]);
		assert_int_equal(bucket_of(linear, cases[i][0]), cases[i][2]);
	}
}

static int64_t variance_of(const int64_t *samples, size_t count)
{
	struct tap_stat_shape shape = { .has_variance = true };
	struct tap_stat *stat = calloc(1, TAP_STAT_BYTES(0, true));

	for (size_t i = 0; i < count; i++)
		tap_stat_add(stat, &shape, samples[i]);

	int64_t variance = tap_stat_extract(stat, &shape, TAP_VARIANCE);

	free(stat);
	return variance;
}

/* The variance does not change when all samples are moved, even to where their sum overflows. */
static void variance_is_exact(void **state)
{
	enum {
		MOST = 40
	};
	static const int64_t shifts[] = { 0, -5, INT64_MAX - (1LL << 32), INT64_MIN, 1LL << 45 };

	(void)state;
	assert_int_equal(variance_of((int64_t[]){ 100, 1, -2 }, 3), 3369);
	assert_int_equal(variance_of((int64_t[]){ 0, 4000000000 }, 2), 8000000000000000000);
	assert_int_equal(variance_of((int64_t[]){ 0, 5000000000 }, 2), TAP_VARIANCE_OVERFLOW);
	assert_int_equal(variance_of((int64_t[]){ INT64_MIN, INT64_MAX }, 2),
			 TAP_VARIANCE_OVERFLOW);
	for (int round = 0; round < 2000; round++) {
		int64_t samples[MOST], count = 2 + random() % (MOST - 1);
		int64_t squares = 0, sum = 0;

		/* With 24 bits, nothing below overflows. */
		for (int i = 0; i < count; i++) {
			samples[i] = random() >> (7 + round % 20);
			sum += samples[i];
			squares += samples[i] * samples[i];
			samples[i] += shifts[round % 5];
		}
		assert_int_equal(variance_of(samples, count),
				 (count * squares - sum * sum) / (count * (count - 1)));
	}
}

static void random_operations_agree_with_a_table(void **state)
{
	static const char *const names[] = {
		"", "a", "1234567", "12345678", "123456789", "exactly twenty-eight bytes.."
	};
	enum {
		NAMES = 6,
		NUMBERS = 40
	};
	int64_t model[NAMES][NUMBERS] = { 0 };

	(void)state;
	make_map("sl", TAP_VALUE_LONG, NAMES * NUMBERS);
	for (int step = 0; step < 100000; step++) {
		int name = random() % NAMES, number = random() % NUMBERS, choice = random() % 1000;
		union tap_value keys[] = { { .string = names[name] },
					   { .number = (int64_t)number << 32 } };

		assert_int_equal(tap_long_or_zero(tap_map_find(&map, keys)), model[name][number]);
		if (choice < 600) {
			++*(int64_t *)tap_map_slot(c, &map, keys);
			model[name][number]++;
		} else if (choice < 980) {
			tap_map_delete(&map, keys);
			model[name][number] = 0;
		} else if (choice < 990) {
			tap_map_delete_slice(c, &map, keys, 1);
			assert_false(tap_map_has_slice(c, &map, keys, 1));
			memset(model[name], 0, sizeof(model[name]));
		} else {
			tap_map_clear(&map);
			memset(model, 0, sizeof(model));
		}
	}
	free(map.buckets);
}

static void a_full_array_fails_or_wraps(void **state)
{
	(void)state;
	make_map("l", TAP_VALUE_LONG, 3);
	for (int key = 1; key <= 3; key++)
		put(key, key);
	assert_null(tap_map_slot_long(c, &map, 4));
	assert_non_null(strstr(c->error, "-DMAXMAPENTRIES=6"));
	map.wraps = true;
	put(1, 0);
	put(4, 4);
	assert_string_equal(listed_keys((struct tap_order){ 0 }, 9), "234");
	free(map.buckets);
}

static void sorting_is_stable_and_nests(void **state)
{
	struct tap_order by_value = { -1, TAP_SORT_BY_VALUE, 0 }, by_key = { -1, 0, 0 };
	struct tap_cursor outer;
	int64_t order = 0;

	(void)state;
	make_map("l", TAP_VALUE_LONG, 8);
	for (int key = 1; key <= 6; key++)
		put(key, key % 3);
	map.keeps_order = true;
	assert_string_equal(listed_keys(by_value, 3), "251");
	assert_string_equal(listed_keys(by_value, -1), "");
	for (tap_cursor_start(c, &outer, &map, 0, by_value, 99); tap_cursor_next(c, &outer);) {
		order = order * 10 + key_of(&outer);
		assert_string_equal(listed_keys(by_key, 4), "6543");
	}
	assert_int_equal(order, 251436);
	map.keeps_order = false;
	assert_string_equal(listed_keys(by_key, 2), "65");
	assert_string_equal(listed_keys(by_value, 99), "521463");
	free(map.buckets);
}

static void a_million_entries_sort(void **state)
{
	enum {
		COUNT = 1000000
	};
	struct tap_cursor cursor;
	int64_t expected = 0;

	(void)state;
	make_map("l", TAP_VALUE_LONG, COUNT);
	for (int64_t i = 0; i < COUNT; i++)
		put(i << 12, i * 7 % COUNT);
	tap_cursor_start(c, &cursor, &map, 0, (struct tap_order){ 1, TAP_SORT_BY_VALUE, 0 },
			 INT64_MAX);
	while (tap_cursor_next(c, &cursor) && cursor.entry->value[0] == expected)
		expected++;
	assert_int_equal(expected, COUNT);
	free(map.buckets);
}

enum {
	ROUNDS = 30000,
	ROUNDS_PER_REPORT = 100,
};

static struct tap_lock plain_lock, adder_lock = { .adder_offset = ADDER_OFFSET };
static int64_t first, second, reported, torn_reads;

static void report(struct tap_context *cpu)
{
	const struct tap_lock_use uses[] = { { &plain_lock, TAP_LOCK_WRITE },
					     { &adder_lock, TAP_LOCK_COLLECT } };

	if (!tap_lock_all(cpu, uses, 2))
		return;
	first++;
	tap_map_collect(&map);
	for (struct tap_entry *entry = map.list.newer; entry != &map.list; entry = entry->newer)
		reported += ((struct tap_stat *)entry->value)->sum;
	tap_map_clear(&map);
	second++;
	tap_unlock_all(cpu, uses, 2);
}

static void *contend(void *cpu)
{
	const struct tap_lock_use uses[] = { { &plain_lock, TAP_LOCK_READ },
					     { &adder_lock, TAP_LOCK_ADD } };

	for (int round = 1; round <= ROUNDS && tap_lock_all(cpu, uses, 2); round++) {
		if (first != second)
			__atomic_fetch_add(&torn_reads, 1, __ATOMIC_RELAXED);
		tap_map_add_long(cpu, &map, round % 50, 2);
		tap_unlock_all(cpu, uses, 2);
		if (round % ROUNDS_PER_REPORT == 0)
			report(cpu);
	}
	return NULL;
}

static void string_totals_meet_in_one_element(void **state)
{
	static const char names[][24] = { "",
					  "a",
					  "abcd",
					  "abcdefg",
					  "abcdefgh",
					  "abcdefgi",
					  "abcdefghijklmno",
					  "abcdefghijklmnop",
					  "abcdefghijklmnoq",
					  "efghabcd",
					  "ijklmnopabcdefgh" };
	const size_t count = sizeof(names) / sizeof(*names), page = sysconf(_SC_PAGESIZE);
	char *pages =
		mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	(void)state;
	assert_int_equal(mprotect(pages + page, page, PROT_NONE), 0);
	tap_constants = (struct tap_extent){ (unsigned long)names, sizeof(names) };
	make_map("s", TAP_VALUE_LONG, 50);
	for (int round = 0; round < 100; round++) {
		for (size_t i = 0; i < count; i++) {
			struct tap_context *cpu = &cpus[round % CPUS].context;
			char *last = pages + page - strlen(names[i]) - 1;

			/* As a constant, in a buffer that holds more, and at a page's end. */
			memset(pages, round, 32);
			assert_true(tap_map_add_string(cpu, &map, names[i], i));
			assert_true(tap_map_add_string(cpu, &map, strcpy(pages, names[i]), i));
			assert_true(tap_map_add_string(cpu, &map, strcpy(last, names[i]), i));
		}
		if (round == 49) {
			tap_map_collect(&map);
			tap_map_clear(&map);
		}
	}
	tap_map_collect(&map);
	assert_int_equal(map.count, count);
	for (size_t i = 0; i < count; i++)
		assert_int_equal(tap_long_or_zero(tap_map_find_string(&map, names[i])), 150 * i);
	munmap(pages, 2 * page);
	free(map.buckets);
}

static void contention_loses_nothing(void **state)
{
	pthread_t threads[CPUS];

	(void)state;
	make_map("l", TAP_VALUE_STAT, 50);
	for (int i = 0; i < CPUS; i++)
		assert_int_equal(pthread_create(&threads[i], NULL, contend, &cpus[i].context), 0);
	for (int i = 0; i < CPUS; i++)
		pthread_join(threads[i], NULL);
	assert_int_equal(reported, 2 * CPUS * ROUNDS);
	assert_int_equal(first, CPUS * ROUNDS / ROUNDS_PER_REPORT);
	assert_int_equal(torn_reads, 0);
	free(map.buckets);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_setup(strings_of_every_length_at_a_page_end, reset),
		cmocka_unit_test_setup(joining_may_overlap, reset),
		cmocka_unit_test_setup(division_agrees_with_c, reset),
		cmocka_unit_test_setup(samples_fall_in_their_buckets, reset),
		cmocka_unit_test_setup(variance_is_exact, reset),
		cmocka_unit_test_setup(random_operations_agree_with_a_table, reset),
		cmocka_unit_test_setup(a_full_array_fails_or_wraps, reset),
		cmocka_unit_test_setup(sorting_is_stable_and_nests, reset),
		cmocka_unit_test_setup(a_million_entries_sort, reset),
		cmocka_unit_test_setup(string_totals_meet_in_one_element, reset),
		cmocka_unit_test_setup(contention_loses_nothing, reset),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
