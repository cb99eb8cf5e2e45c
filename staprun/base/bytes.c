// SPDX-License-Identifier: GPL-2.0-or-later
/* Fills buffers with numbers, lines and files, and takes fields out of them. */
#include "staprun/base/bytes.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

void bytes_add_little_endian(struct buffer *bytes, uint64_t value, size_t size)
{
	char *to = buffer_room(bytes, size);
	for (size_t i = 0; i < size; i++)
		to[i] = value >> 8 * i;
	bytes->length += size;
}

void bytes_add_lines(struct buffer *bytes, const char *prefix, const char *text, size_t size)
{
	while (size) {
		const char *newline = memchr(text, '\n', size);
		size_t length = newline ? (size_t)(newline - text) + 1 : size;
		if (prefix)
			buffer_add_text(bytes, prefix);
		buffer_add(bytes, text, length);
		text += length;
		size -= length;
	}
}

const char *fields_next(struct fields *fields)
{
	const char *field = fields->at;
	const char *nul = field < fields->end ? memchr(field, '\0', fields->end - field) : NULL;
	fields->at = nul ? nul + 1 : fields->end;
	return nul ? field : NULL;
}

bool bytes_read_file(struct buffer *bytes, const char *path)
{
	enum {
		CHUNK = 64 << 10,
		LIMIT = 1 << 29
	};
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return false;
	ssize_t got = 0;
	while (bytes->length < LIMIT && (got = read(fd, buffer_room(bytes, CHUNK), CHUNK)) > 0)
		bytes->length += got;
	int error = got > 0 ? EFBIG : errno;
	close(fd);
	errno = error;
	return got == 0;
}
