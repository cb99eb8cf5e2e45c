// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The protocol between `staprun --stream` on a workstation and `staprun --serve` on a target.
 *
 * Each side begins with the line "tap-stream VERSION". The client skips whatever precedes the
 * server's, such as a login script's chatter. Frames follow: a type and a length, each 32 bits and
 * little-endian, then that many bytes. Numbers in frames are like those; events keep the target's
 * byte order.
 */
#pragma once

#include "staprun/base/bytes.h"

#include <pthread.h>

#define STREAM_VERSION 1

enum {
	STREAM_INPUT_CHUNK = 4096, /* fits any pipe that polls as writable */
	STREAM_PING_SECONDS = 2,
	STREAM_SILENCE_SECONDS = 60, /* the server then takes the connection for dropped */
};

enum frame_type {
	/* From the client */
	FRAME_ARGUMENTS = 1, /* its command line, each word ending in NUL */
	FRAME_MODULE, /* empty for -A and -d */
	FRAME_SIGNAL, /* a number, enum stream_signal */
	FRAME_INPUT, /* for the command, one per FRAME_INPUT_WANTED; empty at the end */
	FRAME_PING,
	FRAME_GOODBYE, /* answers FRAME_STATUS, and is the last */
	FRAME_LINK_DOWN, /* with --tables: bytes from tap; empty at the end */

	/* From the server */
	FRAME_LINK_UP = 63, /* with --tables: bytes for tap; empty at the end */
	FRAME_DESCRIPTION, /* the module's description */
	FRAME_STARTED, /* the probes are armed; a byte, 1 if some read standard input */
	FRAME_EVENTS, /* whole batches, in order */
	FRAME_STDOUT, /* from commands */
	FRAME_STDERR,
	FRAME_REPORT, /* a byte, enum report_level, then text */
	FRAME_INPUT_WANTED,
	FRAME_STATUS, /* a number, the run's exit status; the last */
};

/* Signal numbers differ between architectures. */
enum stream_signal {
	STREAM_INTERRUPT,
	STREAM_TERMINATE,
	STREAM_DETACH,
	STREAM_FLUSH, /* asks for a FRAME_EVENTS, even an empty one */
};

/* Any thread may send; only one may receive. */
struct stream {
	int in, out;
	pthread_mutex_t sending;
	bool broken;
	/*
	 * A frame that is larger than `room` arrives empty, and leaves its size in `passed_over`.
	 */
	uint64_t room, passed_over;
};

void stream_open(struct stream *stream, int in, int out);
bool stream_greet(struct stream *stream);

/*
 * Returns the other side's version, or -1 if the stream ends first. Adds what it skips to `noise`.
 */
int stream_await_greeting(struct stream *stream, struct buffer *noise);

bool stream_send(struct stream *stream, enum frame_type type, const void *data, size_t size);
bool stream_send_number(struct stream *stream, enum frame_type type, uint32_t number);

/* Returns the frame's type, or 0 if the stream has ended or makes no sense. */
enum frame_type stream_receive(struct stream *stream, struct buffer *payload);

static inline uint32_t frame_number(const struct buffer *payload)
{
	return payload->length == 4 ? load32(payload->data, false) : UINT32_MAX;
}
