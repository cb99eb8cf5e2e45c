// SPDX-License-Identifier: GPL-2.0-or-later
/* The cache: $TAP_CACHE, else $XDG_CACHE_HOME/tap, else ~/.cache/tap. */
#pragma once

#include "diag/diag.h"

/* Where tap's own files are, in the build tree or installed. */
struct installation {
	const char *data; /* holds runtime/, tapsets/, and the sources of staprun */
	const char *staprun;
	const char *tap_prep;
};

struct cache {
	const char *root;
};

/* NULL after an error. */
struct cache *cache_open(struct diag *diag);

/* ROOT/area/key, created if need be; NULL after an error. Write into it with file_write(). */
const char *cache_directory(struct diag *diag, const struct cache *cache, const char *area,
			    const char *key);

/*
 * Entries are single files that carry their format, their key and a checksum. One that is damaged,
 * or that another user could have written, counts as absent. Failing to store one is not an error.
 */
const void *cache_load(struct arena *arena, const struct cache *cache, const char *area,
		       const char *key, size_t *length);
void cache_store(struct diag *diag, const struct cache *cache, const char *area, const char *key,
		 const void *data, size_t length);

/* Lets one process make an entry while the others wait. Only saves work, so it may fail quietly. */
int cache_lock(struct arena *arena, const struct cache *cache, const char *key);
void cache_unlock(int lock);

/* An empty directory with a path that make can handle, removed with the arena. */
const char *cache_scratch(struct diag *diag, const struct cache *cache);

/* Keeps the output of a failed command, and returns its path; NULL if that fails too. */
const char *cache_save_log(struct arena *arena, const struct cache *cache, const char *text);

/* Removes the least recently used entries until the rest fit in $TAP_CACHE_MB. */
void cache_trim(struct arena *arena, const struct cache *cache);
