// SPDX-License-Identifier: GPL-2.0-or-later
/* System calls, file operations and forks in short bursts, until the file named appears. */
#include <fcntl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

static int use_file(void)
{
	char block[512] = "";
	int file = open("/tmp/soak-load", O_RDWR | O_CREAT, 0600);
	int failed = pwrite(file, block, sizeof(block), 0) < 0 || read(file, block, 1) != 1;

	close(file);
	unlink("/tmp/soak-load");
	return failed;
}

int main(int count, char **arguments)
{
	while (count == 2 && access(arguments[1], F_OK) != 0) {
		pid_t child = fork();

		for (int i = 0; i < 10; i++)
			syscall(SYS_getppid);
		if (child == 0)
			_exit(use_file());
		wait(NULL);
		usleep(10000);
	}
	return count != 2;
}
