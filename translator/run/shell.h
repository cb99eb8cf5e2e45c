// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A POSIX shell at the far end of a socket, in a guest or on a board. A random mark ends each
 * command's output, so one connection carries any number of commands and any bytes.
 */
#pragma once

#include "common/buffer.h"

/* A stream in which a mark, an exit status and a newline end each reply. */
struct marked_stream {
	int socket;
	const char *mark;
	struct buffer reply;
	size_t searched; /* no mark starts before this offset of the reply */
	int copy_to; /* a descriptor that takes the reply as it arrives, or 0 to keep it */
	bool reads_no_further; /* what follows the mark is for another reader */
};

enum {
	SHELL_LOST = -1,
	SHELL_RUNNING = -2
};

/* Reads once. The status if the reply is now whole, else one of the above. */
int marked_stream_read(struct marked_stream *stream);

struct shell {
	struct marked_stream output;

	/* Optional: waits until the socket is readable. False if it never will be. */
	bool (*wait)(void *owner);
	void *owner;
};

void shell_open(struct shell *shell, struct arena *arena, int socket);

const char *shell_quote(struct arena *arena, const char *text);

/* The command that ends a reply, with the status of the command before it. */
const char *shell_mark(const struct shell *shell);

bool shell_send(struct shell *shell, const void *data, size_t length);

/* Sends a line as it is. It must contain shell_mark(). */
bool shell_start(struct shell *shell, const char *format, ...) PRINTF_LIKE(2);

/* Waits for the end of a reply, which is left in `output.reply`. Its status, or SHELL_LOST. */
int shell_finish(struct shell *shell);

/* Runs commands that have no input, in the shell itself. Their status, or SHELL_LOST. */
int shell_run(struct shell *shell, const char *format, ...) PRINTF_LIKE(2);

/* Copies a file from the far end. */
bool shell_fetch(struct shell *shell, const char *path, const char *destination);
