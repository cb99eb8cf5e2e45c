// SPDX-License-Identifier: GPL-2.0-or-later
/* Shared by the files that implement the cache. */
#pragma once

#include <sys/stat.h>

#include "cache/cache.h"
#include "common/buffer.h"

/* Marks a directory as one that tap filled, and may therefore empty. */
#define CACHE_AREA_MARK ".tap-area"
#define CACHE_SCRATCH_AREA "scratch"

/* ROOT/area, created if need be; NULL with errno set. */
const char *cache_area(struct arena *arena, const struct cache *cache, const char *area);

/* Whether only this user and root can change a file. */
bool cache_trusts(const struct stat *status);

/* A descriptor to read an entry from, or -1 if there is none that can be trusted. */
int cache_open_entry(struct arena *arena, const struct cache *cache, const char *area,
		     const char *key);

/* A failure is only a warning. So is a NULL directory, with the cause in errno. */
void cache_write_entry(struct diag *diag, const struct cache *cache, const char *directory,
		       const char *key, const struct buffer *entry);

/* Notes that `size` bytes were added, and trims the cache when enough have been. */
void cache_grew(struct arena *arena, const struct cache *cache, size_t size);
