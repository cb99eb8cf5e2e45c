// SPDX-License-Identifier: GPL-2.0-or-later
/* Decompresses a whole file in memory. libdw can do so too, but not for zstd in every build. */
#include "debuginfo/elf/decompress.h"

#include <limits.h>
#include <lzma.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>
#include <zstd.h>

/* Beyond any module with its DWARF, and within what zlib can count. */
static const size_t largest_output = INT_MAX;

struct output {
	uint8_t *data;
	size_t size, capacity;
};

static bool make_room(struct output *out)
{
	if (out->size < out->capacity)
		return true;
	if (out->capacity > largest_output / 2)
		return false;

	size_t capacity = out->capacity ? out->capacity * 2 : 256 * 1024;
	uint8_t *grown = realloc(out->data, capacity);

	if (!grown)
		return false;
	out->data = grown;
	out->capacity = capacity;
	return true;
}

static bool expand_xz(const void *data, size_t size, struct output *out)
{
	lzma_stream stream = { .next_in = data, .avail_in = size };
	lzma_ret result = lzma_stream_decoder(&stream, UINT64_MAX, 0);

	while (result == LZMA_OK && make_room(out)) {
		stream.next_out = out->data + out->size;
		stream.avail_out = out->capacity - out->size;
		result = lzma_code(&stream, LZMA_FINISH);
		out->size = out->capacity - stream.avail_out;
	}
	lzma_end(&stream);
	return result == LZMA_STREAM_END;
}

static bool expand_gzip(const void *data, size_t size, struct output *out)
{
	enum {
		GZIP_HEADER = 16
	};
	z_stream stream = { .next_in = (Bytef *)data, .avail_in = (uInt)size };
	int result = inflateInit2(&stream, MAX_WBITS + GZIP_HEADER);

	while (result == Z_OK && make_room(out)) {
		stream.next_out = out->data + out->size;
		stream.avail_out = (uInt)(out->capacity - out->size);
		result = inflate(&stream, Z_NO_FLUSH);
		out->size = out->capacity - stream.avail_out;
	}
	inflateEnd(&stream);
	return result == Z_STREAM_END;
}

static bool expand_zstd(const void *data, size_t size, struct output *out)
{
	ZSTD_DStream *stream = ZSTD_createDStream();
	ZSTD_inBuffer input = { .src = data, .size = size };
	size_t wanted = 1;

	while (stream && wanted && !ZSTD_isError(wanted) && make_room(out)) {
		ZSTD_outBuffer output = { out->data, out->capacity, out->size };

		wanted = ZSTD_decompressStream(stream, &output, &input);
		out->size = output.pos;
		if (input.pos == input.size && output.pos < output.size)
			break;
	}
	ZSTD_freeDStream(stream);
	return wanted == 0;
}

static const struct format {
	const char *magic;
	bool (*expand)(const void *data, size_t size, struct output *out);
} formats[] = {
	{ "\3757zXZ", expand_xz },
	{ "\x1f\x8b", expand_gzip },
	{ "\x28\xb5\x2f\xfd", expand_zstd },
};

static const struct format *format_of(const void *data, size_t size)
{
	for (size_t i = 0; i < ARRAY_LENGTH(formats); i++) {
		size_t length = strlen(formats[i].magic);

		if (size >= length && memcmp(data, formats[i].magic, length) == 0)
			return &formats[i];
	}
	return NULL;
}

bool is_compressed(const void *data, size_t size)
{
	return format_of(data, size) != NULL;
}

char *decompress(struct arena *arena, const void *data, size_t size, size_t *plain_size)
{
	const struct format *format = format_of(data, size);
	struct output out = { 0 };

	if (!format || !format->expand(data, size, &out)) {
		free(out.data);
		return NULL;
	}
	arena_on_free(arena, free, out.data);
	*plain_size = out.size;
	return (char *)out.data;
}
