// SPDX-License-Identifier: GPL-2.0-or-later
/* Copies in both directions, through a queue for each, until either side has ended. */
#include "run/cushion.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include "common/buffer.h"

enum {
	QUEUE_LIMIT = 256 << 20
};

struct queue {
	struct buffer bytes;
	size_t sent;
	bool has_ended;
};

static void fill(struct queue *queue, int from)
{
	char block[65536];
	ssize_t length = read(from, block, sizeof(block));

	if (length > 0)
		buffer_add(&queue->bytes, block, length);
	else
		queue->has_ended = true;
}

static void drain(struct queue *queue, int to)
{
	ssize_t length = send(to, queue->bytes.data + queue->sent,
			      queue->bytes.length - queue->sent, MSG_DONTWAIT | MSG_NOSIGNAL);

	if (length < 0 && errno != EAGAIN)
		_exit(0);
	queue->sent += length > 0 ? length : 0;
	if (queue->sent == queue->bytes.length)
		buffer_truncate(&queue->bytes, queue->sent = 0);
}

/* The two sockets are descriptors 0 and 1; each queue holds what was read from its own. */
static void relay(void)
{
	struct queue queues[2] = { 0 };

	for (;;) {
		struct pollfd readers[4], *writers = readers + 2;

		for (int i = 0; i < 2; i++) {
			bool has_room =
				!queues[i].has_ended && queues[i].bytes.length < QUEUE_LIMIT;

			if (queues[i].has_ended && !queues[i].bytes.length)
				return;
			readers[i] = (struct pollfd){ has_room ? i : -1, POLLIN, 0 };
			writers[i] =
				(struct pollfd){ queues[i].bytes.length ? !i : -1, POLLOUT, 0 };
		}
		poll(readers, 4, -1);
		for (int i = 0; i < 2; i++) {
			if (readers[i].revents)
				fill(&queues[i], i);
			if (writers[i].revents)
				drain(&queues[i], !i);
		}
	}
}

pid_t cushion_insert(int *socket)
{
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
		return -1;
	pid_t child = fork();

	if (child == 0) {
		setpgid(0, 0);
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		dup2(*socket, 0);
		dup2(ends[1], 1);
		closefrom(2);
		relay();
		_exit(0);
	}
	close(ends[1]);
	close(*socket);
	*socket = ends[0];
	return child;
}
