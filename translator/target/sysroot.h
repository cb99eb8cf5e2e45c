// SPDX-License-Identifier: GPL-2.0-or-later
/* Paths in a root file system that is only a directory here, followed as its own kernel would. */
#pragma once

#include "common/vec.h"

/*
 * The local path of what `path` means under `root`, with no link left in it. It need not exist,
 * and is "" if the links go in a circle. With a root of "", it is `path` itself.
 */
const char *sysroot_resolve(struct arena *arena, const char *root, const char *path);

/* What a local path is called under `root`; NULL if it is elsewhere, or the root is "". */
const char *sysroot_strip(const char *root, const char *local);

/* The paths under `root` that match an absolute shell pattern, as they are called there. */
string_vec sysroot_glob(struct arena *arena, const char *root, const char *pattern);

/*
 * sysroot_resolve() for a root that may be on another machine. The reader gives NULL for no link.
 */
typedef const char *link_reader(struct arena *arena, const void *context, const char *path);
const char *root_resolve(struct arena *arena, const char *root, const char *path,
			 link_reader *read_link, const void *context);
