// SPDX-License-Identifier: GPL-2.0-or-later
/* Drives QEMU's migration through its monitor, leaving out the memory that is in the file. */
#include "run/snapshot.h"

#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
	PATIENCE_MS = 60000
};

static const char preparation[] =
	"{'execute': 'qmp_capabilities'}"
	"{'execute': 'migrate-set-capabilities', 'arguments': {'capabilities': ["
	"{'capability': 'x-ignore-shared', 'state': true}, {'capability': 'events', 'state': true}]}}";

/* Sends commands, with a descriptor for a `getfd` among them. */
static bool send_commands(int monitor, const char *commands, int descriptor)
{
	union {
		struct cmsghdr header;
		char space[CMSG_SPACE(sizeof(int))];
	} control = { .header = { .cmsg_len = CMSG_LEN(sizeof(int)),
				  .cmsg_level = SOL_SOCKET,
				  .cmsg_type = SCM_RIGHTS } };
	struct iovec text = { (void *)commands, strlen(commands) };
	struct msghdr message = {
		.msg_iov = &text,
		.msg_iovlen = 1,
		.msg_control = &control,
		.msg_controllen = sizeof(control),
	};

	memcpy(CMSG_DATA(&control.header), &descriptor, sizeof(descriptor));
	return sendmsg(monitor, &message, MSG_NOSIGNAL) == (ssize_t)text.iov_len;
}

static bool await_completion(int monitor)
{
	struct pollfd readable = { .fd = monitor, .events = POLLIN };
	char replies[16384];
	size_t length = 0;

	while (poll(&readable, 1, PATIENCE_MS) > 0) {
		ssize_t count = read(monitor, replies + length, sizeof(replies) - 1 - length);

		if (count <= 0)
			return false;
		length += count;
		replies[length] = '\0';
		if (strstr(replies, "\"error\"") || strstr(replies, "\"failed\""))
			return false;
		if (strstr(replies, "\"completed\""))
			return true;
	}
	return false;
}

static bool migrate(const struct qemu *qemu, const struct qemu_config *config, int state,
		    const char *command)
{
	int monitor = qemu->channels[QEMU_MONITOR];
	char commands[sizeof(preparation) + 256];

	snprintf(commands, sizeof(commands),
		 "%s{'execute': 'getfd', 'arguments': {'fdname': 'state'}}"
		 "{'execute': '%s', 'arguments': {'uri': 'fd:state'}}\n",
		 preparation, command);
	return lseek(state, (off_t)config->memory_mib << 20, SEEK_SET) >= 0 &&
	       send_commands(monitor, commands, state) && await_completion(monitor);
}

bool snapshot_save(const struct qemu *qemu, const struct qemu_config *config, int state)
{
	return migrate(qemu, config, state, "migrate") && fsync(state) == 0;
}

bool snapshot_resume(const struct qemu *qemu, const struct qemu_config *config, int state)
{
	return migrate(qemu, config, state, "migrate-incoming");
}
