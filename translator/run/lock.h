// SPDX-License-Identifier: GPL-2.0-or-later
/* Lets one process fill a cache entry while others wait for the result. */
#pragma once

#include <fcntl.h>
#include <sys/file.h>

/* Closing the returned descriptor unlocks the directory. */
static inline int lock_directory(const char *directory)
{
	int descriptor = open(directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	flock(descriptor, LOCK_EX);
	return descriptor;
}
