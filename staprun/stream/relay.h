// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * On a server, commands cannot share staprun's standard descriptors, which carry the stream. They
 * get pipes instead, whose contents travel as frames.
 */
#pragma once

#include "staprun/stream/stream.h"

#include <poll.h>
#include <stdatomic.h>

enum {
	RELAY_POLL_COUNT = 3
};

struct relay {
	int theirs[3], ours[3];
	bool takes_input;
	atomic_bool awaits_input; /* the client has been asked for some */
	atomic_bool input_has_ended;
	struct stream *stream;
};

bool relay_open(struct relay *relay, struct stream *stream);

/* Until this is called, the client's standard input is left alone. */
void relay_start_input(struct relay *relay);

void relay_prepare_poll(struct relay *relay, struct pollfd fds[RELAY_POLL_COUNT]);

/* Sends what the commands have written, and asks for more input if there is room for it. */
void relay_pump(struct relay *relay);

/* Takes the payload of a FRAME_INPUT. May be called from another thread. */
void relay_feed(struct relay *relay, const struct buffer *input);
