// SPDX-License-Identifier: GPL-2.0-or-later
/* Goes on after signals and short transfers. */
#include "common/descriptor.h"

#include <errno.h>
#include <poll.h>
#include <unistd.h>

/* A descriptor that was inherited may be non-blocking. */
static bool worth_retrying(int fd, short events)
{
	if (errno == EAGAIN)
		return poll(&(struct pollfd){ fd, events, 0 }, 1, -1) >= 0 || errno == EINTR;
	return errno == EINTR;
}

bool read_all(int fd, void *data, size_t size)
{
	for (size_t done = 0; done < size;) {
		ssize_t got = read(fd, (char *)data + done, size - done);
		if (got == 0)
			errno = 0;
		if (got > 0)
			done += got;
		else if (!worth_retrying(fd, POLLIN))
			return false;
	}
	return true;
}

size_t write_all(int fd, const void *data, size_t size)
{
	size_t done = 0;
	while (done < size) {
		ssize_t put = write(fd, (const char *)data + done, size - done);
		if (put >= 0)
			done += put;
		else if (!worth_retrying(fd, POLLOUT))
			break;
	}
	return done;
}
