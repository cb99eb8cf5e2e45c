// SPDX-License-Identifier: GPL-2.0-or-later
/* The cache: $TAP_CACHE, else $XDG_CACHE_HOME/tap, else ~/.cache/tap. */
#pragma once

#include "diag/diag.h"

/* Where tap's own files are, in the build tree or installed. */
struct installation {
	const char *data; /* holds runtime/, tapsets/ and staprun/ */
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
