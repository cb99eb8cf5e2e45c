// SPDX-License-Identifier: GPL-2.0-or-later
/* Collects the console's text, within a bound, and recognizes warnings and oopses in it. */
#include "run/console.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>

enum {
	TEXT_LIMIT = 256 * 1024,
	LONGEST_COMPLAINT = 64
};

/* The terminal echoes this byte as it is, and UTF-8 never holds it. */
static const char poke = '\xfe';

static const char *const complaints[] = {
	"] WARNING: ",
	"] BUG: ",
	"[ cut here ]",
	"] Oops",
	"Kernel panic",
	"] Internal error",
	"] Unable to handle ",
	"] INFO: task ",
	"] rcu: INFO: ",
	"] UBSAN: ",
	"new suspected memory leak",
	"BUG: soft lockup",
};

static void add_text(struct console *console, const char *block, size_t length)
{
	struct buffer *text = &console->text;

	/* The first complaint explains the later ones; until one comes, the latest text matters. */
	if (text->length > TEXT_LIMIT) {
		if (console->has_complaint)
			return;
		memmove(text->data, text->data + text->length - TEXT_LIMIT / 2, TEXT_LIMIT / 2);
		buffer_truncate(text, TEXT_LIMIT / 2);
	}
	size_t from = text->length > LONGEST_COMPLAINT ? text->length - LONGEST_COMPLAINT : 0;

	for (size_t i = 0; i < length; i++) {
		if (block[i] && block[i] != '\r' && block[i] != poke)
			buffer_add_char(text, block[i]);
	}
	for (size_t i = 0; i < ARRAY_LENGTH(complaints); i++)
		console->has_complaint |= strstr(buffer_text(text) + from, complaints[i]) != NULL;
}

bool console_read(struct console *console)
{
	char block[4096];
	ssize_t length;

	while ((length = recv(console->socket, block, sizeof(block), MSG_DONTWAIT)) > 0)
		add_text(console, block, length);
	return length < 0 && (errno == EAGAIN || errno == EINTR);
}

void console_poke(const struct console *console)
{
	send(console->socket, &poke, 1, MSG_DONTWAIT | MSG_NOSIGNAL);
}
