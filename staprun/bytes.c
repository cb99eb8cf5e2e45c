// SPDX-License-Identifier: GPL-2.0-or-later
// Growing byte buffers, and reads and writes that finish the job.
#include "staprun/bytes.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static void *require(void *memory)
{
	if (memory)
		return memory;
	fputs("ERROR: staprun ran out of memory\n", stderr);
	_exit(1);
}

void *allocate(size_t count, size_t size)
{
	return require(calloc(count ? count : 1, size));
}

void bytes_grow(struct bytes *bytes, size_t extra)
{
	if (extra > SIZE_MAX / 4 || bytes->size > SIZE_MAX / 4)
		require(NULL);
	size_t needed = bytes->size + extra + 1;
	bytes->capacity = needed > 2 * bytes->capacity ? needed + 64 : 2 * bytes->capacity;
	bytes->data = require(realloc(bytes->data, bytes->capacity));
}

void bytes_printf(struct bytes *bytes, const char *format, ...)
{
	for (size_t room = 128;;) {
		va_list arguments;
		va_start(arguments, format);
		size_t length = vsnprintf(bytes_room(bytes, room), room, format, arguments);
		va_end(arguments);
		if (length < room) {
			bytes->size += length;
			return;
		}
		room = length + 1;
	}
}

void bytes_add_little_endian(struct bytes *bytes, uint64_t value, size_t size)
{
	char *to = bytes_room(bytes, size);
	for (size_t i = 0; i < size; i++)
		to[i] = value >> 8 * i;
	bytes->size += size;
}

void bytes_add_lines(struct bytes *bytes, const char *prefix, const char *text, size_t size)
{
	while (size) {
		const char *newline = memchr(text, '\n', size);
		size_t length = newline ? (size_t)(newline - text) + 1 : size;
		if (prefix)
			bytes_add_text(bytes, prefix);
		bytes_add(bytes, text, length);
		text += length;
		size -= length;
	}
}

const char *bytes_text(struct bytes *bytes)
{
	*bytes_room(bytes, 0) = '\0';
	return bytes->data;
}

void bytes_free(struct bytes *bytes)
{
	free(bytes->data);
	*bytes = (struct bytes){ 0 };
}

const char *fields_next(struct fields *fields)
{
	const char *field = fields->at;
	const char *nul = field < fields->end ? memchr(field, '\0', fields->end - field) : NULL;
	fields->at = nul ? nul + 1 : fields->end;
	return nul ? field : NULL;
}

bool bytes_read_file(struct bytes *bytes, const char *path)
{
	enum {
		CHUNK = 64 << 10,
		LIMIT = 1 << 29
	};
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return false;
	ssize_t got = 0;
	while (bytes->size < LIMIT && (got = read(fd, bytes_room(bytes, CHUNK), CHUNK)) > 0)
		bytes->size += got;
	int error = got > 0 ? EFBIG : errno;
	close(fd);
	errno = error;
	return got == 0;
}

// A descriptor that was inherited may be non-blocking.
static bool worth_retrying(int fd, short events)
{
	if (errno == EAGAIN)
		return poll(&(struct pollfd){ fd, events, 0 }, 1, -1) >= 0 || errno == EINTR;
	return errno == EINTR;
}

bool read_all(int fd, void *data, size_t size)
{
	for (size_t done = 0; done < size;) {
		ssize_t got = read(fd, (char *)data + done, size - done);
		if (got == 0)
			errno = 0;
		if (got > 0)
			done += got;
		else if (!worth_retrying(fd, POLLIN))
			return false;
	}
	return true;
}

size_t write_all(int fd, const void *data, size_t size)
{
	size_t done = 0;
	while (done < size) {
		ssize_t put = write(fd, (const char *)data + done, size - done);
		if (put >= 0)
			done += put;
		else if (!worth_retrying(fd, POLLOUT))
			break;
	}
	return done;
}
