// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Usage: first-line COMMAND...
 * Prints the milliseconds until the command writes "event", the KiB that its processes then have in
 * memory, and the KiB of their buffers in the kernel. Meanwhile it calls getppid() every
 * millisecond, for the command to see.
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

struct memory {
	long own, buffers; /* KiB */
};

/* Adds a process and all those below it. What is mapped from BPF maps and perf events is apart. */
static void add_memory(long pid, struct memory *memory)
{
	char text[256];
	long *total = &memory->own;

	snprintf(text, sizeof(text), "/proc/%ld/smaps", pid);

	FILE *file = fopen(text, "r");

	while (file && fgets(text, sizeof(text), file)) {
		if (text[strspn(text, "0123456789abcdef")] == '-')
			total = strstr(text, "anon_inode:") ? &memory->buffers : &memory->own;
		else if (!strncmp(text, "Rss:", strlen("Rss:")))
			*total += strtol(text + strlen("Rss:"), NULL, 10);
	}
	if (file)
		fclose(file);
	snprintf(text, sizeof(text), "/proc/%ld/task/%ld/children", pid, pid);
	file = fopen(text, "r");
	if (file && fgets(text, sizeof(text), file))
		for (char *at = text; (pid = strtol(at, &at, 10));)
			add_memory(pid, memory);
	if (file)
		fclose(file);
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
	struct memory memory = { 0 };

	add_memory(child, &memory);
	printf("%.0f %ld %ld\n", end - start, memory.own, memory.buffers);
	kill(child, SIGTERM);
	return waitpid(child, NULL, 0) < 0;
}
