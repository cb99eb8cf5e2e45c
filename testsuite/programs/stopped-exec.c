// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Usage: stopped-exec COMMAND...
 * Stops the command within its exec, as a debugger does, and lets it go on at the end of the input.
 */
#include <signal.h>
#include <stdio.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int count, char **words)
{
	pid_t child = count > 1 ? fork() : -1;
	int status = 0;

	if (child == 0 && ptrace(PTRACE_TRACEME, 0, NULL, NULL) == 0 && raise(SIGSTOP) == 0)
		execv(words[1], words + 1);
	if (child <= 0 || waitpid(child, &status, 0) < 0 ||
	    ptrace(PTRACE_SETOPTIONS, child, NULL, PTRACE_O_TRACEEXEC) != 0 ||
	    ptrace(PTRACE_CONT, child, NULL, NULL) != 0 || waitpid(child, &status, 0) < 0 ||
	    status >> 16 != PTRACE_EVENT_EXEC)
		return 1;
	puts("stopped");
	fflush(stdout);
	while (getchar() != EOF)
		;
	return ptrace(PTRACE_DETACH, child, NULL, NULL) != 0 || waitpid(child, &status, 0) < 0 ||
	       status != 0;
}
