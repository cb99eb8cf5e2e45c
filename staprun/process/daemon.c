// SPDX-License-Identifier: GPL-2.0-or-later
/* Puts staprun into the background once its probes are armed. */
#include "staprun/process/daemon.h"

#include "staprun/base/bytes.h"
#include "staprun/base/report.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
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

void daemon_announce(void)
{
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
