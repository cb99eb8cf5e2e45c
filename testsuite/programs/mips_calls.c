// SPDX-License-Identifier: GPL-2.0-or-later
/* The system calls that take or return their values in a way of MIPS's own. */
#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

#ifdef __mips__
static void on_signal(int number)
{
}

int main(void)
{
	sigset_t set;

	/* The pipe gets the two lowest descriptors that are free. */
	for (int fd = 3; fd <= 6; fd++)
		dup2(0, fd);
	close(3);
	close(5);
	syscall(SYS_pipe);

	signal(SIGUSR1, on_signal);
	sigemptyset(&set);
	sigaddset(&set, SIGUSR1);
	sigprocmask(SIG_BLOCK, &set, NULL);
	raise(SIGUSR1);
	sigemptyset(&set);
	sigaddset(&set, SIGEMT);
	sigaddset(&set, 100);
	syscall(SYS_sigsuspend, &set);
	return 0;
}
#endif
