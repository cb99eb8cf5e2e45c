// SPDX-License-Identifier: GPL-2.0-or-later
/* Writes, divides and closes output files. */
#include "staprun/output/output.h"

#include "staprun/base/report.h"
#include "staprun/process/signals.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

size_t whole_lines(const char *data, size_t size)
{
	const char *newline = memrchr(data, '\n', size);
	return newline ? newline + 1 - data : 0;
}

void output_expand_name(struct buffer *path, const char *pattern)
{
	size_t length = 0;
	if (strchr(pattern, '%')) {
		time_t now = time(NULL);
#pragma GCC diagnostic ignored "-Wformat-nonliteral"
		length = strftime(buffer_room(path, PATH_MAX), PATH_MAX, pattern, localtime(&now));
	}
	path->length += length;
	if (!length)
		buffer_add_text(path, pattern);
}

static bool fail(struct output *output, const char *action)
{
	output->is_closed = true;
	if (errno == EPIPE)
		return false;
	output->has_failed = true;
	return report_error("cannot %s %s: %s%s", action,
			    output->pattern ? output->path.data : "standard output",
			    strerror(errno),
			    output->fd >= 0 ? "; the rest of the output is lost" : "");
}

static void forget_oldest_file(struct output *output)
{
	struct buffer *paths = &output->kept_paths;
	size_t size = strlen(paths->data) + 1;
	unlink(paths->data);
	memmove(paths->data, paths->data + size, paths->length -= size);
}

bool output_open(struct output *output)
{
	output->fd = STDOUT_FILENO;
	output->written = 0;
	if (!output->pattern)
		return true;
	output->path.length = 0;
	output_expand_name(&output->path, output->pattern);
	buffer_add(&output->path, output->suffix.data, output->suffix.length);
	if (output->size_limit || output->file_number)
		buffer_printf(&output->path, ".%u", output->file_number);
	buffer_text(&output->path);
	if (output->count_limit) {
		fields_add(&output->kept_paths, output->path.data);
		if (output->file_number >= output->count_limit)
			forget_oldest_file(output);
	}
	output->fd = open(output->path.data, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
	return output->fd >= 0 || fail(output, "create");
}

static bool switch_file(struct output *output)
{
	output->file_number++;
	return (!close(output->fd) || fail(output, "write")) && output_open(output);
}

static void remove_tail(int fd, size_t size)
{
	struct stat status;
	off_t end = lseek(fd, 0, SEEK_CUR);
	if (!fstat(fd, &status) && S_ISREG(status.st_mode) && status.st_size == end &&
	    !ftruncate(fd, end - size))
		lseek(fd, 0, SEEK_END);
}

static bool write_piece(struct output *output, const char *data, size_t size)
{
	size_t done = write_all(output->fd, data, size);
	output->written += done;
	if (done == size)
		return true;
	int error = errno;
	remove_tail(output->fd, done - output->whole_prefix(data, done));
	errno = error;
	return fail(output, "write");
}

/* A pipe that several runs share keeps a write in one piece only if it is small. */
static bool write_labelled(struct output *output, const char *data, size_t size)
{
	for (size_t piece; size; data += piece, size -= piece) {
		piece = size <= PIPE_BUF ? size : whole_lines(data, PIPE_BUF) ?: PIPE_BUF;
		if (!write_piece(output, data, piece))
			return false;
	}
	return true;
}

/* How much of the data belongs in the current file. */
static size_t piece_that_fits(const struct output *output, const char *data, size_t size)
{
	if (!output->size_limit || output->written + size <= output->size_limit)
		return size;
	size_t room = output->size_limit - output->written,
	       whole = output->whole_prefix(data, room);
	return whole || output->written ? whole : room;
}

/* Labelled lines go out whole, so that the members of a fleet do not break into each other's. */
static void label_lines(struct output *output)
{
	struct buffer *text = &output->unfinished;
	buffer_add(text, output->buffer.data, output->buffer.length);
	output->buffer.length = 0;
	size_t whole = whole_lines(buffer_text(text), text->length);
	bytes_add_lines(&output->buffer, output->prefix, text->data, whole);
	memmove(text->data, text->data + whole, text->length -= whole);
}

bool output_flush(struct output *output)
{
	if (output->prefix)
		label_lines(output);
	const char *data = output->buffer.data;
	size_t left = output->buffer.length;
	output->buffer.length = 0;
	if (output->pattern && output->whole_prefix == whole_lines &&
	    output->switches_seen != switches_requested() && !output->is_closed) {
		output->switches_seen = switches_requested();
		switch_file(output);
	}
	while (left && !output->is_closed) {
		size_t piece = piece_that_fits(output, data, left);
		if ((output->prefix ? write_labelled : write_piece)(output, data, piece) &&
		    piece < left)
			switch_file(output);
		data += piece;
		left -= piece;
	}
	return !output->is_closed;
}

bool output_close(struct output *output)
{
	output_flush(output);
	if (output->unfinished.length) {
		buffer_add_text(&output->buffer, "\n");
		output_flush(output);
	}
	if (output->pattern && output->fd >= 0 && close(output->fd) && !output->is_closed)
		fail(output, "write");
	buffer_free(&output->buffer);
	buffer_free(&output->suffix);
	buffer_free(&output->unfinished);
	buffer_free(&output->path);
	buffer_free(&output->kept_paths);
	return !output->has_failed;
}
