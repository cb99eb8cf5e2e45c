// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Carries commands' standard input, output and error over the stream. Input comes one piece at a
 * time and only on request, so a command that does not read never holds up a signal behind it.
 */
#include "staprun/stream/relay.h"

#include "staprun/base/report.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

bool relay_open(struct relay *relay, struct stream *stream)
{
	*relay = (struct relay){ .stream = stream };
	for (int fd = 0; fd < 3; fd++) {
		int ends[2];
		if (pipe2(ends, O_CLOEXEC))
			return report_error("cannot make a pipe: %s", strerror(errno));
		relay->theirs[fd] = ends[fd != STDIN_FILENO];
		relay->ours[fd] = ends[fd == STDIN_FILENO];
		fcntl(relay->ours[fd], F_SETFL, O_NONBLOCK);
	}
	return true;
}

void relay_start_input(struct relay *relay)
{
	relay->takes_input = true;
}

void relay_prepare_poll(struct relay *relay, struct pollfd fds[RELAY_POLL_COUNT])
{
	fds[0] = (struct pollfd){ relay->takes_input && !relay->awaits_input ? relay->ours[0] : -1,
				  POLLOUT, 0 };
	fds[1] = (struct pollfd){ relay->ours[1], POLLIN, 0 };
	fds[2] = (struct pollfd){ relay->ours[2], POLLIN, 0 };
}

static void forward(struct relay *relay, int fd, enum frame_type type)
{
	char buffer[64 << 10]; /* a whole pipe */
	ssize_t size = read(fd, buffer, sizeof buffer);
	if (size > 0)
		stream_send(relay->stream, type, buffer, size);
}

void relay_pump(struct relay *relay)
{
	struct pollfd fds[RELAY_POLL_COUNT];
	relay_prepare_poll(relay, fds);
	while (poll(fds, RELAY_POLL_COUNT, 0) < 0 && errno == EINTR)
		;
	if (fds[1].revents)
		forward(relay, fds[1].fd, FRAME_STDOUT);
	if (fds[2].revents)
		forward(relay, fds[2].fd, FRAME_STDERR);
	if (!fds[0].revents)
		return;
	if (relay->input_has_ended) {
		close(relay->ours[0]);
		relay->ours[0] = -1;
	} else {
		relay->awaits_input = true;
		stream_send(relay->stream, FRAME_INPUT_WANTED, NULL, 0);
	}
}

void relay_feed(struct relay *relay, const struct buffer *input)
{
	if (!relay->awaits_input)
		return;
	if (!input->length || write_all(relay->ours[0], input->data, input->length) < input->length)
		relay->input_has_ended = true;
	relay->awaits_input = false;
}
