// SPDX-License-Identifier: GPL-2.0-or-later
// Growing byte buffers, whole reads and writes, and numbers in either byte order.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define HOST_IS_BIG_ENDIAN (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__)

struct bytes {
	char *data;
	size_t size;
	size_t capacity;
};

// These end the program when memory runs out; the module then disarms itself.
void *allocate(size_t count, size_t size); // zeroed
void bytes_grow(struct bytes *bytes, size_t extra);

// Returns room for `extra` more bytes, without changing the size.
static inline char *bytes_room(struct bytes *bytes, size_t extra)
{
	if (bytes->capacity - bytes->size <= extra)
		bytes_grow(bytes, extra);
	return bytes->data + bytes->size;
}

static inline void bytes_add(struct bytes *bytes, const void *data, size_t size)
{
	if (size)
		memcpy(bytes_room(bytes, size), data, size);
	bytes->size += size;
}

static inline void bytes_add_text(struct bytes *bytes, const char *text)
{
	bytes_add(bytes, text, strlen(text));
}

// Adds text with its terminating NUL.
static inline void bytes_add_string(struct bytes *bytes, const char *text)
{
	bytes_add(bytes, text, strlen(text) + 1);
}

__attribute__((format(printf, 2, 3))) void bytes_printf(struct bytes *bytes, const char *format,
							...);
void bytes_add_little_endian(struct bytes *bytes, uint64_t value, size_t size);

// Adds text with `prefix` (which may be NULL) at the start of each line.
void bytes_add_lines(struct bytes *bytes, const char *prefix, const char *text, size_t size);

// Terminates the contents with a NUL that the size does not count.
const char *bytes_text(struct bytes *bytes);
void bytes_free(struct bytes *bytes);

// A run of NUL-terminated fields.
struct fields {
	const char *at, *end;
};

// NULL at the end, and from then on.
const char *fields_next(struct fields *fields);

// These return false with errno set; errno is 0 at the end of the input.
bool bytes_read_file(struct bytes *bytes, const char *path);
bool read_all(int fd, void *data, size_t size);

// Returns how much was written; if that is less than `size`, errno says why.
size_t write_all(int fd, const void *data, size_t size);

static inline uint16_t load16(const void *from, bool big_endian)
{
	uint16_t value;
	memcpy(&value, from, sizeof value);
	return big_endian == HOST_IS_BIG_ENDIAN ? value : __builtin_bswap16(value);
}

static inline uint32_t load32(const void *from, bool big_endian)
{
	uint32_t value;
	memcpy(&value, from, sizeof value);
	return big_endian == HOST_IS_BIG_ENDIAN ? value : __builtin_bswap32(value);
}

static inline uint64_t load64(const void *from, bool big_endian)
{
	uint64_t value;
	memcpy(&value, from, sizeof value);
	return big_endian == HOST_IS_BIG_ENDIAN ? value : __builtin_bswap64(value);
}
