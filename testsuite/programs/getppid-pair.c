// SPDX-License-Identifier: GPL-2.0-or-later
/* Two processes that each call getppid 20000 times, as fast as they can. */
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

int main(void)
{
	pid_t child = fork();

	for (int i = 0; i < 20000; i++)
		syscall(SYS_getppid);
	if (child)
		wait(0);
	return 0;
}
