// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Usage: first-line COMMAND...
 * Prints the milliseconds until the command writes "event", and the KiB that its processes have had
 * in memory by then. Meanwhile it calls getppid() every millisecond, for the command to see.
 */
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static double milliseconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

/* The peak of a process and of all those below it, summed. */
static long resident_kib(long pid)
{
	char text[256];
	long total = 0;

	snprintf(text, sizeof(text), "/proc/%ld/status", pid);

	FILE *file = fopen(text, "r");

	while (file && fgets(text, sizeof(text), file))
		if (!strncmp(text, "VmHWM:", strlen("VmHWM:")))
			total = strtol(text + strlen("VmHWM:"), NULL, 10);
	if (file)
		fclose(file);
	snprintf(text, sizeof(text), "/proc/%ld/task/%ld/children", pid, pid);
	file = fopen(text, "r");
	if (file && fgets(text, sizeof(text), file))
		for (char *at = text; (pid = strtol(at, &at, 10));)
			total += resident_kib(pid);
	if (file)
		fclose(file);
	return total;
}

int main(int count, char **words)
{
	char text[4096] = "";
	int ends[2];

	if (count < 2 || pipe(ends))
		return 2;

	double start = milliseconds();
	pid_t child = fork();

	if (!child) {
		dup2(ends[1], STDOUT_FILENO);
		execvp(words[1], words + 1);
		_exit(127);
	}
	close(ends[1]);
	while (!strstr(text, "event")) {
		getppid();
		if (poll(&(struct pollfd){ ends[0], POLLIN, 0 }, 1, 1) > 0 &&
		    read(ends[0], text, sizeof(text) - 1) <= 0)
			return 1;
	}

	double end = milliseconds();

	printf("%.0f %ld\n", end - start, resident_kib(child));
	kill(child, SIGTERM);
	return waitpid(child, NULL, 0) < 0;
}
