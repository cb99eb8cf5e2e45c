// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * stopwatch COMMAND...: prints the command's wall time in milliseconds, and the peak memory in MiB
 * of its largest process. The command's own output goes to standard error.
 */
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static double milliseconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1e3 + now.tv_nsec / 1e6;
}

int main(int count, char **arguments)
{
	double start = milliseconds();
	pid_t child = count > 1 ? fork() : -1;
	struct rusage usage;
	int status;

	if (child == 0) {
		dup2(STDERR_FILENO, STDOUT_FILENO);
		execvp(arguments[1], arguments + 1);
		perror(arguments[1]);
		_exit(127);
	}
	if (child < 0 || wait4(child, &status, 0, &usage) < 0 || status != 0)
		return 1;
	printf("%.1f %.0f\n", milliseconds() - start, usage.ru_maxrss / 1024.0);
	return 0;
}
