// SPDX-License-Identifier: GPL-2.0-or-later
/* SHA-256 from libmd, cut to a length that suits a file name. */
#include "common/digest.h"

#include <sys/stat.h>

#include "common/text.h"

void digest_start(struct digest *digest)
{
	SHA256Init(&digest->state);
}

void digest_add(struct digest *digest, const void *data, size_t length)
{
	SHA256Update(&digest->state, (const uint8_t *)&length, sizeof(length));
	if (length)
		SHA256Update(&digest->state, data, length);
}

void digest_add_text(struct digest *digest, const char *text)
{
	digest_add(digest, text, text ? strlen(text) + 1 : 0);
}

const char *digest_finish(struct digest *digest, struct arena *arena)
{
	uint8_t sum[SHA256_DIGEST_LENGTH];

	SHA256Final(sum, &digest->state);
	return text_hex(arena, sum, sizeof(sum) / 2);
}

void digest_add_stamp(struct digest *digest, const char *path)
{
	struct stat status;
	int64_t stamp[3] = { -1 };

	if (stat(path, &status) == 0) {
		stamp[0] = status.st_size;
		stamp[1] = status.st_mtim.tv_sec;
		stamp[2] = status.st_mtim.tv_nsec;
	}
	digest_add(digest, stamp, sizeof(stamp));
}
