// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Bounds the cache's size. Only areas that tap marked as its own are touched, which leaves out the
 * kernels that tap-prep downloaded and anything of the user's.
 */
#include "cache/internal.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/param.h>
#include <time.h>
#include <unistd.h>

#include "common/file.h"
#include "common/text.h"

enum {
	DEFAULT_LIMIT_MIB = 4096,
	TRIMS_PER_LIMIT = 16,
	MINIMUM_ENTRY_SIZE = 4096,
	IN_USE_SECONDS = 10 * 60,
	DAY_SECONDS = 24 * 60 * 60
};

struct entry {
	const char *path;
	uint64_t size;
	struct timespec used;
};

typedef VEC(struct entry) entry_vec;

static uint64_t size_limit(void)
{
	const char *text = getenv("TAP_CACHE_MB");
	char *end;
	unsigned long mebibytes = text ? strtoul(text, &end, 10) : 0;

	return (uint64_t)(mebibytes && !*end && mebibytes < UINT32_MAX ? mebibytes
								       : DEFAULT_LIMIT_MIB)
	       << 20;
}

static uint64_t size_of(struct arena *arena, const char *path, const struct stat *status)
{
	uint64_t size = MAX(status->st_blocks * S_BLKSIZE, MINIMUM_ENTRY_SIZE);

	if (!S_ISDIR(status->st_mode))
		return size;
	string_vec names = directory_list(arena, path);

	VEC_EACH(name, &names) {
		const char *inner = path_join(arena, path, *name);
		struct stat inner_status;

		if (lstat(inner, &inner_status) == 0)
			size += size_of(arena, inner, &inner_status);
	}
	return size;
}

/* Adds what may be removed to `entries`, and returns the size of the whole area. */
static uint64_t survey(struct arena *arena, const char *area, entry_vec *entries)
{
	bool is_scratch = text_equal(path_base(area), CACHE_SCRATCH_AREA);
	string_vec names = directory_list(arena, area);
	uint64_t total = 0;

	VEC_EACH(name, &names) {
		const char *path = path_join(arena, area, *name);
		struct stat status;

		if (text_equal(*name, CACHE_AREA_MARK) || lstat(path, &status) != 0)
			continue;
		time_t age = time(NULL) - status.st_mtime;
		bool is_unfinished = is_scratch || strstr(*name, ".partial-");

		if (is_unfinished) {
			if (age > DAY_SECONDS)
				directory_remove(path);
			continue;
		}
		struct entry entry = { path, size_of(arena, path, &status), status.st_mtim };

		total += entry.size;
		/* A single file is read at once, but a running tap may come back to a directory. */
		if (!S_ISDIR(status.st_mode) || age > IN_USE_SECONDS)
			VEC_PUSH(arena, entries, entry);
	}
	return total;
}

static int compare_use(const void *left, const void *right)
{
	const struct timespec *a = &((const struct entry *)left)->used;
	const struct timespec *b = &((const struct entry *)right)->used;

	if (a->tv_sec != b->tv_sec)
		return a->tv_sec < b->tv_sec ? -1 : 1;
	return (a->tv_nsec > b->tv_nsec) - (a->tv_nsec < b->tv_nsec);
}

void cache_trim(struct arena *arena, const struct cache *cache)
{
	string_vec areas = directory_list(arena, cache->root);
	uint64_t goal = size_limit() - size_limit() / TRIMS_PER_LIMIT;
	entry_vec entries = { 0 };
	uint64_t total = 0;

	VEC_EACH(name, &areas) {
		const char *area = path_join(arena, cache->root, *name);

		if (!text_equal(*name, "kernels") &&
		    file_exists(path_join(arena, area, CACHE_AREA_MARK)))
			total += survey(arena, area, &entries);
	}
	if (entries.count)
		qsort(entries.items, entries.count, sizeof(*entries.items), compare_use);
	VEC_EACH(entry, &entries) {
		if (total > goal && directory_remove(entry->path))
			total -= entry->size;
	}
}

/*
 * The length of a sparse file counts what was stored since the last trim. Directories are filled
 * without passing through here, so the first store after a day's pause trims as well.
 */
void cache_grew(struct arena *arena, const struct cache *cache, size_t size)
{
	int counter = open(path_join(arena, cache->root, ".growth"), O_WRONLY | O_CREAT | O_CLOEXEC,
			   0600);
	struct stat status;

	if (counter < 0)
		return;
	if (fstat(counter, &status) == 0) {
		uint64_t growth = status.st_size + size;
		bool is_due = growth > size_limit() / TRIMS_PER_LIMIT ||
			      time(NULL) - status.st_mtime > DAY_SECONDS;

		if (ftruncate(counter, is_due ? 0 : growth) == 0 && is_due)
			cache_trim(arena, cache);
	}
	close(counter);
}
