// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Names zombies and a sleeper to a script, each by getpgid() and getsid(). Then, if it has an
 * argument, makes and frees processes, files and sockets for ever.
 */
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
	ZOMBIES = 16
};

static void churn(void)
{
	for (;;) {
		if (fork() == 0) {
			creat("/tmp/dying", 0600);
			unlink("/tmp/dying");
			socket(AF_INET, SOCK_STREAM, 0);
			_exit(0);
		}
		waitpid(0, NULL, 0);
	}
}

int main(int count, char **arguments)
{
	pid_t zombies[ZOMBIES], sleeper = fork();
	siginfo_t ending;

	if (sleeper == 0)
		raise(SIGSTOP);
	/* They die together, and so free more stacks than the kernel keeps for reuse. */
	for (int i = 0; i < ZOMBIES; i++)
		if ((zombies[i] = fork()) == 0)
			_exit(setpgid(0, 0) + usleep(200000));
	for (int i = 0; i < ZOMBIES; i++)
		waitid(P_PID, zombies[i], &ending, WEXITED | WNOWAIT);
	waitid(P_PID, sleeper, &ending, WSTOPPED);
	sleep(1);
	for (int i = 0; i < ZOMBIES; i++)
		getpgid(zombies[i]);
	getsid(sleeper);
	kill(sleeper, SIGKILL);
	if (count > 1)
		churn();
	return 0;
}
