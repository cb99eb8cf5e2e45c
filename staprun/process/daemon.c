// SPDX-License-Identifier: GPL-2.0-or-later
/* Once the probes are armed, puts staprun into the background, or tells systemd. */
#include "staprun/process/daemon.h"

#include "staprun/base/bytes.h"
#include "staprun/base/report.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <syslog.h>
#include <unistd.h>

static int to_parent = -1;

bool daemon_start(void)
{
	int ends[2], status = 0;
	char byte;
	pid_t child = pipe2(ends, O_CLOEXEC) ? -1 : fork();
	if (child < 0)
		return report_error("cannot go into the background: %s", strerror(errno));
	close(ends[child != 0]);
	if (child == 0) {
		to_parent = ends[1];
		setsid();
		return true;
	}
	if (!read_all(ends[0], &byte, 1))
		waitpid(child, &status, 0);
	_exit(status != 0);
}

static void log_report(void *context, enum report_level level, const char *text)
{
	(void)context;
	syslog(LOG_DAEMON | (level == REPORT_ERROR ? LOG_ERR : LOG_WARNING), "%s", text);
}

/* A board's staprun is one static file, so it cannot have libsystemd's sd_notify(). */
void daemon_notify_systemd(void)
{
	static const char ready[] = "READY=1";
	struct sockaddr_un manager = { .sun_family = AF_UNIX };
	const char *path = getenv("NOTIFY_SOCKET");
	size_t length = path ? strlen(path) : 0;
	if (!length || length > sizeof manager.sun_path)
		return;
	memcpy(manager.sun_path, path, length);
	if (*path == '@')
		*manager.sun_path = '\0';
	int link = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
	sendto(link, ready, strlen(ready), 0, (struct sockaddr *)&manager,
	       offsetof(struct sockaddr_un, sun_path) + length);
	close(link);
}

void daemon_announce(void)
{
	daemon_notify_systemd();
	if (to_parent < 0)
		return;
	dprintf(STDOUT_FILENO, "%d\n", (int)getpid());
	int null = open("/dev/null", O_RDWR | O_CLOEXEC);
	for (int fd = 0; fd < 3; fd++)
		dup2(null, fd);
	close(null);
	reporting.forward = log_report;
	write_all(to_parent, "", 1);
	close(to_parent);
	to_parent = -1;
}
