// SPDX-License-Identifier: GPL-2.0-or-later
/* Carries the bytes of a socket over the stream, for the conversation of common/table_link.h. */
#pragma once

#include "staprun/stream/stream.h"

#include <sys/socket.h>
#include <unistd.h>

/* Reads once, and sends that as a frame. False at the socket's end. */
static inline bool tunnel_forward(struct stream *stream, int socket, enum frame_type type)
{
	char piece[32 << 10];
	ssize_t size = read(socket, piece, sizeof piece);
	/* An empty frame passes the end on. */
	return stream_send(stream, type, piece, size > 0 ? size : 0) && size > 0;
}

/* Takes such a frame at the other side. */
static inline void tunnel_deliver(int socket, const struct buffer *payload)
{
	if (!payload->length)
		shutdown(socket, SHUT_WR);
	write_all(socket, payload->data, payload->length);
}
