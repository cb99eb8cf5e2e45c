// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Script files as editors save them, brought to UTF-8 with plain newlines and no byte-order mark.
 */
#include <errno.h>
#include <fcntl.h>
#include <iconv.h>
#include <unistd.h>

#include "common/text.h"
#include "parse/token.h"

static bool starts_with(const struct buffer *text, const char *bytes, size_t length)
{
	return text->length >= length && memcmp(text->data, bytes, length) == 0;
}

/* A script begins with ASCII, so wide text shows even without a byte-order mark. */
static const char *wide_encoding(const struct buffer *text)
{
	const char *b = text->data;

	if (starts_with(text, "\xff\xfe\0\0", 4) || starts_with(text, "\0\0\xfe\xff", 4))
		return "UTF-32";
	if (starts_with(text, "\xff\xfe", 2) || starts_with(text, "\xfe\xff", 2))
		return "UTF-16";
	if (text->length >= 4 && b[0] && !b[1] && b[2] && !b[3])
		return "UTF-16LE";
	if (text->length >= 4 && !b[0] && b[1] && !b[2] && b[3])
		return "UTF-16BE";
	return NULL;
}

static bool convert_to_utf8(struct buffer *text, const char *encoding)
{
	iconv_t converter = iconv_open("UTF-8", encoding);

	if (converter == (iconv_t)-1)
		return false;

	size_t left = text->length, size = 2 * left, room = size;
	char *in = text->data, *converted = arena_alloc(text->arena, size + 1), *out = converted;
	bool ok = iconv(converter, &in, &left, &out, &room) != (size_t)-1;

	iconv_close(converter);
	text->data = converted;
	text->length = size - room;
	return ok;
}

static struct source *source_new(struct arena *arena, const char *name, const char *text,
				 size_t length)
{
	struct source *source = ARENA_NEW(arena, struct source);
	char *clean = arena_alloc(arena, length + 1);
	bool has_newlines = memchr(text, '\n', length);
	size_t start = length >= 3 && memcmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;

	for (size_t i = start; i < length; i++) {
		if (text[i] != '\r')
			clean[source->length++] = text[i];
		else if (i + 1 == length || text[i + 1] != '\n')
			clean[source->length++] = has_newlines ? '\r' : '\n';
	}
	source->name = name;
	source->text = clean;
	return source;
}

struct source *source_from_text(struct arena *arena, const char *name, const char *text)
{
	return source_new(arena, name, text, strlen(text));
}

/* Stops past the limit, so that an endless file is refused too. Returns 0 or an errno. */
static int read_bounded(const char *path, struct buffer *text)
{
	int descriptor =
		text_equal(path, "-") ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
	int error = descriptor < 0 ? errno : 0;

	while (!error && text->length <= MAX_SOURCE_BYTES) {
		char chunk[16384];
		ssize_t count = read(descriptor, chunk, sizeof(chunk));

		if (count == 0)
			break;
		if (count > 0)
			buffer_add(text, chunk, count);
		else if (errno != EINTR)
			error = errno;
	}
	if (descriptor >= 0)
		close(descriptor);
	return error;
}

static bool read_text(struct diag *diag, const char *path, struct buffer *text)
{
	int error = read_bounded(path, text);
	const char *encoding = wide_encoding(text);

	if (error)
		return diag_error(diag, NULL, "cannot read the script '%s': %s", path,
				  strerror(error));
	if (text->length > MAX_SOURCE_BYTES)
		return diag_error(diag, NULL, "the script '%s' is too large: the limit is %d MiB",
				  path, MAX_SOURCE_BYTES >> 20);
	if (starts_with(text, "\177ELF", 4))
		return diag_error(
			diag, NULL,
			"'%s' is an ELF file, not a script; a compiled module is run by staprun",
			path);
	if (encoding && !convert_to_utf8(text, encoding))
		return diag_error(diag, NULL,
				  "'%s' looks like %s but cannot be read as such; save it as UTF-8",
				  path, encoding);
	return true;
}

struct source *source_read(struct diag *diag, const char *path)
{
	struct buffer text = { .arena = diag->arena };

	if (!read_text(diag, path, &text))
		return NULL;
	return source_new(diag->arena, text_equal(path, "-") ? "<input>" : path, buffer_text(&text),
			  text.length);
}
