// SPDX-License-Identifier: GPL-2.0-or-later
/* Frames on a byte stream. */
#include "staprun/stream/stream.h"

#include <endian.h>
#include <stdio.h>
#include <stdlib.h>

static const char greeting[] = "tap-stream ";

void stream_open(struct stream *stream, int in, int out)
{
	*stream = (struct stream){
		.in = in, .out = out, .sending = PTHREAD_MUTEX_INITIALIZER, .room = UINT64_MAX
	};
}

bool stream_greet(struct stream *stream)
{
	char line[32];
	size_t size = snprintf(line, sizeof line, "%s%d\n", greeting, STREAM_VERSION);
	return write_all(stream->out, line, size) == size;
}

int stream_await_greeting(struct stream *stream, struct buffer *noise)
{
	enum {
		NOISE_LIMIT = 1 << 20
	};
	size_t line = noise->length;
	for (char c; noise->length < NOISE_LIMIT && read_all(stream->in, &c, 1);) {
		buffer_add(noise, &c, 1);
		if (c != '\n')
			continue;
		char *found = memmem(noise->data + line, noise->length - line, greeting,
				     strlen(greeting));
		if (found) {
			buffer_text(noise);
			noise->length = found - noise->data;
			return abs(atoi(found + strlen(greeting)));
		}
		line = noise->length;
	}
	return -1;
}

bool stream_send(struct stream *stream, enum frame_type type, const void *data, size_t size)
{
	/* A small frame goes in one write, since each costs a packet or a trip out of the guest. */
	struct {
		uint32_t type, size;
		char data[1024];
	} frame;
	size_t header = offsetof(typeof(frame), data);
	size_t first = size < sizeof frame.data ? size : sizeof frame.data;
	frame.type = htole32(type);
	frame.size = htole32(size);
	if (first)
		memcpy(frame.data, data, first);

	pthread_mutex_lock(&stream->sending);
	bool sent =
		!stream->broken && write_all(stream->out, &frame, header + first) == header + first;
	if (sent && size > first)
		sent = write_all(stream->out, (const char *)data + first, size - first) ==
		       size - first;
	stream->broken = !sent;
	pthread_mutex_unlock(&stream->sending);
	return sent;
}

bool stream_send_number(struct stream *stream, enum frame_type type, uint32_t number)
{
	number = htole32(number);
	return stream_send(stream, type, &number, sizeof number);
}

static bool pass_over(struct stream *stream, size_t size)
{
	char piece[4096];
	for (stream->passed_over = size; size > sizeof piece; size -= sizeof piece)
		if (!read_all(stream->in, piece, sizeof piece))
			return false;
	return read_all(stream->in, piece, size);
}

enum frame_type stream_receive(struct stream *stream, struct buffer *payload)
{
	enum {
		LARGEST = 1 << 29
	};
	uint32_t header[2];
	payload->length = 0;
	if (!read_all(stream->in, header, sizeof header))
		return 0;
	uint32_t type = le32toh(header[0]), size = le32toh(header[1]);
	if (type > FRAME_STATUS || size > LARGEST)
		return 0;
	if (size > stream->room)
		return pass_over(stream, size) ? type : 0;
	if (!read_all(stream->in, buffer_room(payload, size), size))
		return 0;
	payload->length = size;
	return type;
}
