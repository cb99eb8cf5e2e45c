// SPDX-License-Identifier: GPL-2.0-or-later
/* Content hashes for cache keys. Pieces are length-prefixed, so their boundaries count. */
#pragma once

#include <sha2.h>

#include "common/arena.h"

struct digest {
	SHA2_CTX state;
};

void digest_start(struct digest *digest);
void digest_add(struct digest *digest, const void *data, size_t length);
void digest_add_text(struct digest *digest, const char *text); /* NULL differs from "" */

/* Adds a file's size and time of change, or the fact that it is missing. */
void digest_add_stamp(struct digest *digest, const char *path);

/* 32 hexadecimal digits. */
const char *digest_finish(struct digest *digest, struct arena *arena);
