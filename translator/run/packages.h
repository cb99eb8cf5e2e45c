// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The files that --vm-package gives a guest: Debian's packages, laid out as if installed on a
 * system with a merged /usr. The same directory is the sysroot in which probes find their programs.
 */
#pragma once

#include "run/qemu.h"

/*
 * Fetches the packages and returns that directory, or NULL after an error. It has a place to mount
 * `shared`, the current directory, unless that is NULL.
 */
const char *packages_prepare(struct diag *diag, const struct installation *installation,
			     const struct cache *cache, const char *kernel, const string_vec *names,
			     const char *shared);

/* The share that puts them at their usual paths. It must be mounted before any other. */
struct share packages_share(const char *root);
