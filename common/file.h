// SPDX-License-Identifier: GPL-2.0-or-later
/* Whole files and directories. A failure returns NULL or false and leaves the cause in errno. */
#pragma once

#include "common/vec.h"

/* The contents are NUL-terminated. `length` may be NULL. */
char *file_read(struct arena *arena, const char *path, size_t *length);
char *file_read_descriptor(struct arena *arena, int descriptor, size_t *length);

/* Maps a file read-only until the arena is freed. */
const void *file_map(struct arena *arena, const char *path, size_t *length);

/* Readers see the old file or the whole new one, whatever happens meanwhile. */
bool file_write(const char *path, const void *data, size_t length);
bool file_write_descriptor(int descriptor, const void *data, size_t length);
bool file_copy(struct arena *arena, const char *from, const char *to);

bool file_exists(const char *path);
bool file_is_regular(const char *path);
bool file_is_directory(const char *path);

/* The sorted names in a directory, without "." and ".."; empty if it cannot be read. */
string_vec directory_list(struct arena *arena, const char *path);
bool directory_create(struct arena *arena, const char *path); /* with its parents */
bool directory_remove(const char *path); /* with its contents */

const char *path_join(struct arena *arena, const char *directory, const char *name);
const char *path_base(const char *path);
const char *path_directory(struct arena *arena, const char *path);
const char *path_resolve(struct arena *arena, const char *path); /* absolute, without links */
const char *path_read_link(struct arena *arena, const char *path);

/* Whether the running kernel makes the file up as it is read. */
bool path_is_live(const char *path);

/* Whether make and the shell take a path literally, with no quoting. */
bool path_is_plain(const char *path);

/* Looks a program up as the shell would. */
const char *path_find_program(struct arena *arena, const char *name);
