// SPDX-License-Identifier: GPL-2.0-or-later
/* Reads and writes that finish the job, whatever interrupts them. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* False with errno set; errno is 0 at the end of the input. */
bool read_all(int fd, void *data, size_t size);

/* Returns how much was written; if that is less than `size`, errno says why. */
size_t write_all(int fd, const void *data, size_t size);
