// SPDX-License-Identifier: GPL-2.0-or-later
/* A thread, then a child that is killed, one after the other. */
#include <pthread.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

static void *work(void *unused)
{
	return unused;
}

int main(void)
{
	pthread_t thread;

	pthread_create(&thread, NULL, work, NULL);
	pthread_join(thread, NULL);
	if (fork() == 0)
		kill(getpid(), SIGKILL);
	wait(NULL);
	return 0;
}
