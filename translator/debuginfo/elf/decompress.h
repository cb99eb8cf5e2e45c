// SPDX-License-Identifier: GPL-2.0-or-later
/* The formats that kernel modules are compressed in: xz, gzip and zstd. */
#pragma once

#include "common/arena.h"

bool is_compressed(const void *data, size_t size);

/* Lasts as long as the arena. NULL if the data is cut short or damaged. */
char *decompress(struct arena *arena, const void *data, size_t size, size_t *plain_size);
