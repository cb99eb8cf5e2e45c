// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The cache never returns what was not stored, stays within its bound, and distrusts other users.
 */
#include "testsuite/unit/scratch.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

static const char *load(struct scratch *s, const char *key)
{
	size_t length;

	return cache_load(s->arena, s->cache, "area", key, &length);
}

static const char *store(struct scratch *s, const char *key, const void *data, size_t length)
{
	cache_store(&s->diag, s->cache, "area", key, data, length);
	return arena_printf(s->arena, "%s/area/%s", s->cache->root, key);
}

static void make_old(const char *path, time_t seconds)
{
	struct timespec times[2] = { { time(NULL) - seconds, 0 }, { time(NULL) - seconds, 0 } };

	assert_int_equal(utimensat(AT_FDCWD, path, times, 0), 0);
}

static void any_damage_makes_an_entry_absent(void **state)
{
	struct scratch *s = *state;
	const char *path = store(s, "key", "value", 5);
	size_t length;
	char *entry = file_read(s->arena, path, &length);

	assert_string_equal(load(s, "key"), "value");
	for (size_t i = 0; i < length; i++) {
		file_write(path, entry, i);
		assert_null(load(s, "key"));
		entry[i] ^= 1;
		file_write(path, entry, length);
		assert_null(load(s, "key"));
		entry[i] ^= 1;
	}
	file_write(store(s, "other", "", 0), entry, length);
	assert_null(load(s, "other"));
}

static void a_failed_write_leaves_nothing(void **state)
{
	struct scratch *s = *state;
	struct rlimit before, small;

	getrlimit(RLIMIT_FSIZE, &before);
	small = (struct rlimit){ 1000, before.rlim_max };
	signal(SIGXFSZ, SIG_IGN);
	setrlimit(RLIMIT_FSIZE, &small);
	const char *path = store(s, "key", arena_alloc(s->arena, 5000), 5000);

	setrlimit(RLIMIT_FSIZE, &before);
	assert_int_equal(s->diag.error_count, 0);
	scratch_expect_message(s, "cannot write to the cache");
	assert_null(load(s, "key"));
	assert_int_equal(directory_list(s->arena, path_directory(s->arena, path)).count,
			 1); /* the mark */
}

static void what_others_can_write_is_not_used(void **state)
{
	struct scratch *s = *state;

	chmod(store(s, "key", "value", 5), 0666);
	assert_null(load(s, "key"));

	chmod(s->cache->root, 01777);
	assert_string_not_equal(cache_open(&s->diag)->root, s->cache->root);
	scratch_expect_message(s, "another user can write");

	chmod(s->cache->root, 0755);
	chmod(s->directory, 0777);
	assert_string_not_equal(cache_open(&s->diag)->root, s->cache->root);
	scratch_expect_message(s, "another user can write");

	chmod(s->directory, 01777);
	assert_string_equal(cache_open(&s->diag)->root, s->cache->root);
}

static void the_least_recently_used_goes_first(void **state)
{
	enum {
		SIZE = 200 << 10,
		COUNT = 12
	};
	struct scratch *s = *state;
	const char *kernel = scratch_write(s, "cache/kernels/arm/manifest", "format 1");
	const char *foreign = scratch_write(s, "cache/letters/to-keep", "not tap's");
	char *data = arena_alloc(s->arena, SIZE);
	unsigned kept = 0;

	for (size_t i = 0; i < SIZE; i++)
		data[i] = random(); /* some file systems compress */
	make_old(foreign, 1000000);
	make_old(path_directory(s->arena, kernel), 1000000);
	setenv("TAP_CACHE_MB", "1", true);
	store(s, "favourite", data, SIZE);
	for (int i = 0; i < COUNT; i++) {
		make_old(store(s, arena_printf(s->arena, "%d", i), data, SIZE), 100 - i);
		assert_non_null(load(s, "favourite"));
	}
	for (int i = 0; i < COUNT; i++)
		kept += load(s, arena_printf(s->arena, "%d", i)) != NULL;
	assert_true(kept >= 1 && kept <= 4);
	assert_null(load(s, "0"));
	assert_non_null(load(s, "11"));
	assert_true(file_exists(kernel) && file_exists(foreign));
}

static void what_killed_runs_left_is_swept_up(void **state)
{
	struct scratch *s = *state;
	const char *abandoned = cache_scratch(&s->diag, s->cache);
	const char *busy = cache_scratch(&s->diag, s->cache);

	make_old(abandoned, 1000000);
	cache_trim(s->arena, s->cache);
	assert_false(file_exists(abandoned));
	assert_true(file_exists(busy));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		SCRATCH_TEST(any_damage_makes_an_entry_absent),
		SCRATCH_TEST(a_failed_write_leaves_nothing),
		SCRATCH_TEST(what_others_can_write_is_not_used),
		SCRATCH_TEST(the_least_recently_used_goes_first),
		SCRATCH_TEST(what_killed_runs_left_is_swept_up),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
