// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A large file, rearranged in the cache as numbered pages with an index of names, so that a run
 * reads only the few pages that it needs. Pages that are missing, stale or damaged are made again.
 */
#pragma once

#include "cache/cache.h"
#include "common/buffer.h"

struct pages;

struct page {
	const char *data;
	size_t length;
};

struct page_source {
	const char *area; /* its name says which version of the layout the pages have */
	const char *path; /* what they are made from; NULL keeps them out of the cache */
	bool (*make)(struct pages *pages, void *context);
	void *context;
};

typedef VEC(uint32_t) name_number_vec;

/* NULL if they have to be made, and that fails. */
struct pages *pages_open(struct diag *diag, const struct cache *cache, struct page_source source);

/* It is aligned for any type, and empty after an error. */
struct page pages_read(struct pages *pages, size_t number);

/* The numbers that were filed under a name, in that order. A few may be those of other names. */
name_number_vec pages_look_up(struct pages *pages, const char *name);

/* These are for `make`. */
struct buffer *pages_draft(struct pages *pages, size_t number);
void pages_file_name(struct pages *pages, const char *name, uint32_t number);
