// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Calls count() before a vfork, in the child that shares its memory, after the child's exec, and
 * last.
 */
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

__attribute__((noipa)) int count(int step)
{
	return step * 10;
}

int main(int argc, char **argv)
{
	char *again[] = { argv[0], "again", NULL };
	int status, other_status;
	pid_t child;

	if (argc > 1)
		return count(3) != 30;
	count(1);
	if (!vfork()) {
		count(2);
		execv(argv[0], again);
		_exit(1);
	}
	wait(&status);
	posix_spawn(&child, argv[0], NULL, NULL, again, environ);
	wait(&other_status);
	return status || other_status || count(4) != 40;
}
