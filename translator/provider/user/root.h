// SPDX-License-Identifier: GPL-2.0-or-later
/* Files as a running process sees them, which may be in a container or a chroot. */
#pragma once

#include "provider/provider.h"

/* Whether it has another root or other mounts than tap would see there. False for pid 0. */
bool process_has_own_root(struct probe_environment *environment, int64_t pid);

/*
 * For such a process: the target's path for a file, given by its absolute path there or by a name
 * to look for in the usual directories. NULL if it has none such.
 */
const char *process_find_file(struct probe_environment *environment, int64_t pid, const char *name);

/* What the process calls a path that process_find_file() has given. */
const char *process_own_path(const char *path);

/* The target's path for a file that /proc/PID/maps lists under this path and these addresses. */
const char *process_mapped_file(struct probe_environment *environment, int64_t pid,
				const char *listed, uint64_t start, uint64_t end);
