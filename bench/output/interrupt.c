// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Usage: interrupt COMMAND...
 *
 * Waits for the command's first output and a little longer, sends it Ctrl-C, and prints the
 * milliseconds until it has exited.
 */
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	struct timespec start, end;
	int ends[2], status;
	char byte;

	if (argc < 2 || pipe(ends) != 0)
		return 1;
	pid_t child = fork();

	if (child == 0) {
		setpgid(0, 0);
		dup2(ends[1], STDOUT_FILENO);
		execvp(argv[1], argv + 1);
		_exit(127);
	}
	close(ends[1]);
	if (read(ends[0], &byte, 1) != 1)
		return 1;
	usleep(1234567);
	clock_gettime(CLOCK_MONOTONIC, &start);
	kill(-child, SIGINT);
	waitpid(child, &status, 0);
	clock_gettime(CLOCK_MONOTONIC, &end);
	printf("%ld\n",
	       (end.tv_sec - start.tv_sec) * 1000 + (end.tv_nsec - start.tv_nsec) / 1000000);
	return status != 0;
}
