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

#include "cache/pages.h"
#include "common/text.h"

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

struct word_file {
	struct arena *arena;
	const char *path;
	unsigned readings;
};

/* A page for each word, filed under that word. */
static bool make_word_pages(struct pages *pages, void *context)
{
	struct word_file *file = context;
	string_vec words =
		text_split(file->arena, file_read(file->arena, file->path, NULL) ?: "", " ");

	file->readings++;
	for (uint32_t i = 0; i < words.count; i++) {
		buffer_add_text(pages_draft(pages, i), words.items[i]);
		pages_file_name(pages, words.items[i], i);
	}
	return words.count;
}

static struct pages *open_words(struct scratch *s, struct word_file *file)
{
	return pages_open(&s->diag, s->cache,
			  (struct page_source){ "words", file->path, make_word_pages, file });
}

static struct word_file write_words(struct scratch *s, const char *text)
{
	struct word_file file = { s->arena, .path = path_join(s->arena, s->directory, "words") };

	assert_true(file_write(file.path, text, strlen(text)));
	return file;
}

static const char *entry_of_words(struct scratch *s)
{
	const char *area = path_join(s->arena, s->cache->root, "words");

	return path_join(s->arena, area,
			 directory_list(s->arena, area).items[1]); /* after the mark */
}

static void expect_one_two_one(struct pages *pages)
{
	name_number_vec numbers = pages_look_up(pages, "one");

	assert_int_equal(numbers.count, 2);
	assert_int_equal(numbers.items[0], 0);
	assert_int_equal(numbers.items[1], 2);
	assert_int_equal(pages_look_up(pages, "three").count, 0);
	assert_string_equal(pages_read(pages, 1).data, "two");
}

static void pages_are_made_once_for_each_state_of_their_source(void **state)
{
	struct scratch *s = *state;
	struct word_file file = write_words(s, "one two one");
	struct stat area;

	expect_one_two_one(open_words(s, &file));
	expect_one_two_one(open_words(s, &file));
	assert_int_equal(file.readings, 1);
	stat(path_directory(s->arena, entry_of_words(s)), &area);
	assert_int_equal(area.st_mode & 077, 0);

	file = write_words(s, "one three");
	assert_string_equal(pages_read(open_words(s, &file), 1).data, "three");
	file = write_words(s, "");
	assert_null(open_words(s, &file));
}

static void damaged_pages_are_made_again(void **state)
{
	struct scratch *s = *state;
	struct word_file file = write_words(s, "one two one");
	size_t length;

	open_words(s, &file);
	const char *path = entry_of_words(s);
	char *entry = file_read(s->arena, path, &length);

	/* The places of the words' pages are near the end too. */
	for (size_t i = length - 300; i < length; i++) {
		file_write(path, entry, i);
		expect_one_two_one(open_words(s, &file));
		entry[i] ^= 1;
		file_write(path, entry, length);
		expect_one_two_one(open_words(s, &file));
		entry[i] ^= 1;
	}
	assert_int_equal(s->diag.error_count, 0);

	file_write(path, entry, length - strlen("twoone"));
	struct pages *pages = open_words(s, &file);

	unlink(file.path);
	assert_int_equal(pages_read(pages, 1).length, 0);
	scratch_expect_message(s, "its copy in the cache is damaged");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		SCRATCH_TEST(any_damage_makes_an_entry_absent),
		SCRATCH_TEST(a_failed_write_leaves_nothing),
		SCRATCH_TEST(what_others_can_write_is_not_used),
		SCRATCH_TEST(the_least_recently_used_goes_first),
		SCRATCH_TEST(what_killed_runs_left_is_swept_up),
		SCRATCH_TEST(pages_are_made_once_for_each_state_of_their_source),
		SCRATCH_TEST(damaged_pages_are_made_again),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
