// SPDX-License-Identifier: GPL-2.0-or-later
/* Drives QEMU's migration through its monitor, leaving out the memory that is in the file. */
#include "run/snapshot.h"

#include <poll.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
	PATIENCE_MS = 60000,
	/* QEMU 11 takes no regular file for "fd:"; before 9.1, "file:" would empty ours. */
	FIRST_VERSION_FOR_FILES = 10,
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

/* The major version, from the monitor's greeting; 0 if QEMU has gone. */
static long read_version(int monitor)
{
	static const char label[] = "\"major\":";
	struct pollfd readable = { .fd = monitor, .events = POLLIN };
	char greeting[1024] = "";
	size_t length = 0;

	while (!strchr(greeting, '\n') && poll(&readable, 1, PATIENCE_MS) > 0) {
		ssize_t count = read(monitor, greeting + length, sizeof(greeting) - 1 - length);

		if (count <= 0)
			return 0;
		length += count;
	}
	const char *major = strstr(greeting, label);

	return major ? strtol(major + strlen(label), NULL, 10) : 0;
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
	off_t offset = (off_t)qemu_memory_mib(config) << 20;
	long version = read_version(monitor);
	char commands[sizeof(preparation) + 256], uri[64] = "fd:state";

	if (version >= FIRST_VERSION_FOR_FILES)
		snprintf(uri, sizeof(uri), "file:/proc/self/fd/%d,offset=%lld", qemu->state_number,
			 (long long)offset);
	snprintf(commands, sizeof(commands),
		 "%s{'execute': 'getfd', 'arguments': {'fdname': 'state'}}"
		 "{'execute': '%s', 'arguments': {'uri': '%s'}}\n",
		 preparation, command, uri);
	return version && lseek(state, offset, SEEK_SET) >= 0 &&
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
