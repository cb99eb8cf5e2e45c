// SPDX-License-Identifier: GPL-2.0-or-later
/* A cmocka fixture: an arena, held diagnostics, and a temporary directory with a cache in it. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#include <cmocka.h>

#include "cache/cache.h"
#include "common/file.h"

struct scratch {
	struct arena *arena;
	struct diag diag;
	const char *directory;
	struct cache *cache;
};

static inline int scratch_set_up(void **state)
{
	struct arena *arena = arena_new();
	struct scratch *scratch = *state = ARENA_NEW(arena, struct scratch);

	scratch->arena = scratch->diag.arena = arena;
	scratch->directory =
		path_resolve(arena, mkdtemp(arena_strdup(arena, "/tmp/tap-unit-XXXXXX")));
	setenv("TAP_CACHE", path_join(arena, scratch->directory, "cache"), true);
	unsetenv("TAP_CACHE_MB");
	scratch->cache = cache_open(&scratch->diag);
	return scratch->diag.messages.count;
}

static inline int scratch_tear_down(void **state)
{
	struct scratch *scratch = *state;

	directory_remove(scratch->directory);
	arena_free(scratch->arena);
	return 0;
}

/* Writes a file below the directory, and returns its path. */
static inline const char *scratch_write(struct scratch *scratch, const char *name, const char *text)
{
	const char *path = path_join(scratch->arena, scratch->directory, name);

	assert_true(directory_create(scratch->arena, path_directory(scratch->arena, path)));
	assert_true(file_write(path, text, strlen(text)));
	return path;
}

/* Some message since the last call holds `text`. */
static inline void scratch_expect_message(struct scratch *scratch, const char *text)
{
	bool found = false;

	VEC_EACH(message, &scratch->diag.messages)
		found |= strstr(message->message, text) != NULL;
	if (!found)
		fail_msg("no message has '%s'", text);
	scratch->diag = (struct diag){ .arena = scratch->arena };
}

#define SCRATCH_TEST(test) cmocka_unit_test_setup_teardown(test, scratch_set_up, scratch_tear_down)
