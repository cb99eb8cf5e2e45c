// SPDX-License-Identifier: GPL-2.0-or-later
/* Checked entries in the cache: a line that names the format and a checksum, then the data. */
#include "cache/internal.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>
#include <zlib.h>

#include "common/buffer.h"
#include "common/digest.h"
#include "common/file.h"

#define ENTRY_FORMAT "tap-cache-2 "

enum {
	HEADER_LENGTH = sizeof(ENTRY_FORMAT) - 1 + 8 + 1
};

/* The key is summed too, so that a whole entry under the wrong name is noticed. */
static const char *header_for(struct arena *arena, const char *key, const void *data, size_t length)
{
	unsigned long sum = crc32_z(0, (const Bytef *)key, strlen(key));

	return arena_printf(arena, ENTRY_FORMAT "%08lx\n", crc32_z(sum, data ?: "", length));
}

int cache_open_entry(struct arena *arena, const struct cache *cache, const char *area,
		     const char *key)
{
	const char *path = arena_printf(arena, "%s/%s/%s", cache->root, area, key);
	int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
	struct stat status;

	if (descriptor < 0)
		return -1;
	futimens(descriptor, NULL); /* recently used */
	if (fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode) && cache_trusts(&status))
		return descriptor;
	close(descriptor);
	return -1;
}

const void *cache_load(struct arena *arena, const struct cache *cache, const char *area,
		       const char *key, size_t *length)
{
	int descriptor = cache_open_entry(arena, cache, area, key);
	size_t size;

	if (descriptor < 0)
		return NULL;
	const char *entry = file_read_descriptor(arena, descriptor, &size);

	close(descriptor);
	if (!entry || size < HEADER_LENGTH)
		return NULL;
	const char *data = entry + HEADER_LENGTH;

	*length = size - HEADER_LENGTH;
	return memcmp(entry, header_for(arena, key, data, *length), HEADER_LENGTH) ? NULL : data;
}

void cache_write_entry(struct diag *diag, const struct cache *cache, const char *directory,
		       const char *key, const struct buffer *entry)
{
	struct arena *arena = diag->arena;

	if (directory && file_write(path_join(arena, directory, key), entry->data, entry->length))
		cache_grew(arena, cache, entry->length);
	else
		diag_warning(diag, NULL, "cannot write to the cache %s: %s", cache->root,
			     strerror(errno));
}

void cache_store(struct diag *diag, const struct cache *cache, const char *area, const char *key,
		 const void *data, size_t length)
{
	struct arena *arena = diag->arena;
	struct buffer entry = { .arena = arena };

	buffer_add_text(&entry, header_for(arena, key, data, length));
	buffer_add(&entry, data, length);
	cache_write_entry(diag, cache, cache_area(arena, cache, area), key, &entry);
}

const char *cache_save_log(struct arena *arena, const struct cache *cache, const char *text)
{
	const char *directory = cache_area(arena, cache, "logs");
	struct digest digest;

	if (!directory)
		return NULL;
	digest_start(&digest);
	digest_add_text(&digest, text);
	const char *path =
		arena_printf(arena, "%s/%.12s.log", directory, digest_finish(&digest, arena));

	return file_write(path, text, strlen(text)) ? path : NULL;
}
