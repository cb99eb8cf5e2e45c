// SPDX-License-Identifier: GPL-2.0-or-later
/* Commands for a distant shell, and the search for the mark that ends their output. */
#include "run/shell.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#include "common/file.h"
#include "common/text.h"

/* Text does not hold this byte, so a reply is seldom held back in case a mark is arriving. */
#define MARK_START '\036'

/* The first `length` bytes of the reply are known to be no part of a mark. */
static void accept_output(struct marked_stream *stream, size_t length)
{
	struct buffer *reply = &stream->reply;

	stream->searched = length;
	if (!stream->copy_to)
		return;
	file_write_descriptor(stream->copy_to, reply->data, length);
	memmove(reply->data, reply->data + length, reply->length - length);
	buffer_truncate(reply, reply->length - length);
	stream->searched = 0;
}

/* The offset of the mark, or of as much of it as could have arrived; else the reply's length. */
static size_t find_mark(const struct marked_stream *stream)
{
	const char *end = stream->reply.data + stream->reply.length;
	const char *at = stream->reply.data + stream->searched;

	for (; (at = memchr(at, MARK_START, end - at)); at++) {
		size_t length = strnlen(stream->mark, end - at);

		if (memcmp(at, stream->mark, length) == 0)
			return at - stream->reply.data;
	}
	return stream->reply.length;
}

int marked_stream_read(struct marked_stream *stream)
{
	struct buffer *reply = &stream->reply;
	char block[65536];
	ssize_t count = read(stream->socket, block, stream->reads_no_further ? 1 : sizeof(block));

	if (count <= 0)
		return count < 0 && errno == EINTR ? SHELL_RUNNING : SHELL_LOST;
	buffer_add(reply, block, count);
	accept_output(stream, find_mark(stream));
	const char *mark = reply->data + stream->searched;

	if (!strchr(mark, '\n'))
		return SHELL_RUNNING;
	int status = (int)strtol(mark + strlen(stream->mark), NULL, 10);

	buffer_truncate(reply, stream->searched);
	return status;
}

void shell_open(struct shell *shell, struct arena *arena, int socket)
{
	unsigned char unique[12] = { 0 };

	/* Without entropy the mark is merely improbable. */
	if (getentropy(unique, sizeof(unique)) != 0)
		memset(unique, getpid(), sizeof(unique));
	*shell = (struct shell){ .output = { .socket = socket, .reply = { .arena = arena } } };
	shell->output.mark =
		arena_printf(arena, "%c%s:", MARK_START, text_hex(arena, unique, sizeof(unique)));
}

const char *shell_quote(struct arena *arena, const char *text)
{
	struct buffer word = { .arena = arena };

	buffer_add_shell_word(&word, text);
	return buffer_text(&word);
}

const char *shell_mark(const struct shell *shell)
{
	return arena_printf(shell->output.reply.arena, "echo \"%s$?\"", shell->output.mark);
}

bool shell_send(struct shell *shell, const void *data, size_t length)
{
	for (size_t done = 0; done < length;) {
		ssize_t count = send(shell->output.socket, (const char *)data + done, length - done,
				     MSG_NOSIGNAL);

		if (count >= 0)
			done += count;
		else if (errno != EINTR)
			return false;
	}
	return true;
}

bool shell_start(struct shell *shell, const char *format, ...)
{
	struct buffer line = { .arena = shell->output.reply.arena };
	va_list arguments;

	va_start(arguments, format);
	buffer_vprintf(&line, format, arguments);
	va_end(arguments);
	buffer_add_char(&line, '\n');
	return shell_send(shell, line.data, line.length);
}

int shell_finish(struct shell *shell)
{
	int status = SHELL_RUNNING;

	buffer_truncate(&shell->output.reply, 0);
	shell->output.searched = 0;
	while (status == SHELL_RUNNING) {
		if (shell->wait && !shell->wait(shell->owner))
			return SHELL_LOST;
		status = marked_stream_read(&shell->output);
	}
	return status;
}

int shell_run(struct shell *shell, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	const char *commands = arena_vprintf(shell->output.reply.arena, format, arguments);

	va_end(arguments);
	if (!shell_start(shell, "{ %s\n} </dev/null 2>&1; %s", commands, shell_mark(shell)))
		return SHELL_LOST;
	return shell_finish(shell);
}

bool shell_fetch(struct shell *shell, const char *path, const char *destination)
{
	const struct buffer *reply = &shell->output.reply;
	const char *word = shell_quote(reply->arena, path);

	return shell_run(shell, "[ -f %s ] && cat <%s", word, word) == 0 &&
	       file_write(destination, buffer_text(reply), reply->length);
}
