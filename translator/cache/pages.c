// SPDX-License-Identifier: GPL-2.0-or-later
/* An entry of pages is a line that names the format, the place of each page, and then the pages. */
#include "cache/pages.h"

#include <unistd.h>
#include <zlib.h>

#include "cache/internal.h"
#include "common/digest.h"
#include "common/file.h"
#include "common/map.h"

static const char format[] = "tap-pages-1\n";

enum {
	/* The index comes before the owner's pages. */
	NAME_PAGES = 512,
	PER_GROUP = 16,
	LARGEST_PAGE = 16 << 20,
};

struct place {
	uint32_t offset, length, checksum;
};

struct filed_name {
	uint32_t hash, number;
};

struct pages {
	struct diag *diag;
	const struct cache *cache;
	struct page_source source;
	const char *key; /* NULL if they are not kept */
	uint32_t origin; /* in each checksum, so that a stale page fails like a damaged one */
	int descriptor;
	bool is_made;
	/* Pages that were made are on the heap, and those that were fetched in the arena. */
	VEC(struct buffer *) groups;
};

static struct buffer *slot(struct pages *pages, size_t index)
{
	struct arena *arena = pages->diag->arena;

	while (pages->groups.count <= index / PER_GROUP)
		VEC_PUSH(arena, &pages->groups, NULL);

	struct buffer **group = &pages->groups.items[index / PER_GROUP];

	*group = *group ?: ARENA_ARRAY(arena, struct buffer, PER_GROUP);
	return *group + index % PER_GROUP;
}

static size_t slot_count(const struct pages *pages)
{
	return pages->groups.count * PER_GROUP;
}

struct buffer *pages_draft(struct pages *pages, size_t number)
{
	return slot(pages, NAME_PAGES + number);
}

void pages_file_name(struct pages *pages, const char *name, uint32_t number)
{
	const struct filed_name filed = { map_hash(name), number };

	buffer_add(slot(pages, filed.hash % NAME_PAGES), &filed, sizeof(filed));
}

static uint32_t checksum(const struct pages *pages, size_t index, const struct buffer *page)
{
	return crc32(pages->origin + index, (const Bytef *)buffer_text(page), page->length);
}

static void store(struct pages *pages)
{
	struct arena *arena = pages->diag->arena;
	const char *directory = cache_area(arena, pages->cache, pages->source.area);
	uint32_t offset = strlen(format) + slot_count(pages) * sizeof(struct place);
	struct buffer entry = { 0 };

	buffer_add_text(&entry, format);
	for (size_t i = 0; i < slot_count(pages); i++) {
		const struct buffer *page = slot(pages, i);
		const struct place place = { offset, page->length, checksum(pages, i, page) };

		buffer_add(&entry, &place, sizeof(place));
		offset += page->length;
	}
	for (size_t i = 0; i < slot_count(pages); i++)
		buffer_add(&entry, slot(pages, i)->data, slot(pages, i)->length);
	/* Where the running kernel lies in memory is hidden from other users. */
	if (directory && chmod(directory, 0700) != 0)
		directory = NULL;
	cache_write_entry(pages->diag, pages->cache, directory, pages->key, &entry);
	buffer_free(&entry);
}

static bool make(struct pages *pages)
{
	pages->is_made = true;
	pages->groups.count = 0;
	if (!pages->source.make(pages, pages->source.context))
		return false;
	if (pages->key)
		store(pages);
	return true;
}

static bool fetch(struct pages *pages, size_t index)
{
	struct buffer page = { .arena = pages->diag->arena };
	off_t listed_at = (off_t)(strlen(format) + index * sizeof(struct place));
	struct place place;

	if (pread(pages->descriptor, &place, sizeof(place), listed_at) != sizeof(place) ||
	    place.length > LARGEST_PAGE)
		return false;
	page.data = arena_alloc(page.arena, place.length + 1);
	page.length = place.length;
	if (pread(pages->descriptor, page.data, page.length, place.offset) !=
		    (ssize_t)page.length ||
	    checksum(pages, index, &page) != place.checksum)
		return false;
	*slot(pages, index) = page;
	return true;
}

static void release(void *data)
{
	struct pages *pages = data;

	if (pages->descriptor >= 0)
		close(pages->descriptor);
	for (size_t i = 0; pages->is_made && i < slot_count(pages); i++)
		buffer_free(slot(pages, i));
}

/* What changes whenever a file does; NULL if that cannot be told. */
static const char *version_of(struct arena *arena, const char *path)
{
	struct stat status;

	/* What tap takes from the running kernel lasts until a reboot. */
	if (path_is_live(path))
		return file_read(arena, "/proc/sys/kernel/random/boot_id", NULL);
	if (stat(path, &status) != 0)
		return NULL;
	/* A reproducible build can give another System.map the same size and mtime. */
	return arena_printf(arena, "%ju %jd %jd.%ld", (uintmax_t)status.st_ino,
			    (intmax_t)status.st_size, (intmax_t)status.st_ctim.tv_sec,
			    status.st_ctim.tv_nsec);
}

static void open_entry(struct pages *pages, const char *version)
{
	struct arena *arena = pages->diag->arena;
	struct digest digest;

	digest_start(&digest);
	digest_add_text(&digest, pages->source.path);
	pages->key = digest_finish(&digest, arena);
	pages->origin = map_hash(arena_printf(arena, "%s%s%s", format, pages->key, version));
	pages->descriptor = cache_open_entry(arena, pages->cache, pages->source.area, pages->key);
}

struct pages *pages_open(struct diag *diag, const struct cache *cache, struct page_source source)
{
	struct pages *pages = ARENA_NEW(diag->arena, struct pages);
	const char *version = source.path ? version_of(diag->arena, source.path) : NULL;

	*pages = (struct pages){ diag, cache, source, .descriptor = -1 };
	arena_on_free(diag->arena, release, pages);
	if (version)
		open_entry(pages, version);
	return fetch(pages, NAME_PAGES) || make(pages) ? pages : NULL;
}

static struct page page_at(struct pages *pages, size_t index)
{
	if (!slot(pages, index)->data && !pages->is_made && !fetch(pages, index) && !make(pages))
		diag_error(pages->diag, NULL,
			   "%s can no longer be read, and its copy in the cache is damaged",
			   pages->source.path);
	return (struct page){ slot(pages, index)->data, slot(pages, index)->length };
}

struct page pages_read(struct pages *pages, size_t number)
{
	return page_at(pages, NAME_PAGES + number);
}

name_number_vec pages_look_up(struct pages *pages, const char *name)
{
	uint32_t hash = map_hash(name);
	struct page page = page_at(pages, hash % NAME_PAGES);
	const struct filed_name *filed = (const void *)page.data;
	name_number_vec numbers = { 0 };

	for (size_t i = 0; i < page.length / sizeof(*filed); i++)
		if (filed[i].hash == hash)
			VEC_PUSH(pages->diag->arena, &numbers, filed[i].number);
	return numbers;
}
