// SPDX-License-Identifier: GPL-2.0-or-later
/* Checked entries in the cache: a line that names the format and a checksum, then the data. */
#include "cache/internal.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "common/buffer.h"
#include "common/digest.h"
#include "common/file.h"

#define ENTRY_FORMAT "tap-cache-1 "

enum {
	HEADER_LENGTH = sizeof(ENTRY_FORMAT) - 1 + 32 + 1
};

/* The key is summed too, so that a whole entry under the wrong name is noticed. */
static const char *header_for(struct arena *arena, const char *key, const void *data, size_t length)
{
	struct digest digest;

	digest_start(&digest);
	digest_add_text(&digest, key);
	digest_add(&digest, data, length);
	return arena_printf(arena, ENTRY_FORMAT "%s\n", digest_finish(&digest, arena));
}

const void *cache_load(struct arena *arena, const struct cache *cache, const char *area,
		       const char *key, size_t *length)
{
	const char *path = arena_printf(arena, "%s/%s/%s", cache->root, area, key);
	int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
	const char *entry = NULL;
	struct stat status;
	size_t size;

	if (descriptor < 0)
		return NULL;
	if (fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode) && cache_trusts(&status))
		entry = file_read_descriptor(arena, descriptor, &size);
	futimens(descriptor, NULL); /* recently used */
	close(descriptor);
	if (!entry || size < HEADER_LENGTH)
		return NULL;
	const char *data = entry + HEADER_LENGTH;

	*length = size - HEADER_LENGTH;
	return memcmp(entry, header_for(arena, key, data, *length), HEADER_LENGTH) ? NULL : data;
}

void cache_store(struct diag *diag, const struct cache *cache, const char *area, const char *key,
		 const void *data, size_t length)
{
	struct arena *arena = diag->arena;
	const char *directory = cache_area(arena, cache, area);
	struct buffer entry = { .arena = arena };

	buffer_add_text(&entry, header_for(arena, key, data, length));
	buffer_add(&entry, data, length);
	if (directory && file_write(path_join(arena, directory, key), entry.data, entry.length))
		cache_grew(arena, cache, entry.length);
	else
		diag_warning(diag, NULL, "cannot write to the cache %s: %s", cache->root,
			     strerror(errno));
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
