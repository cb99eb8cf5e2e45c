// SPDX-License-Identifier: GPL-2.0-or-later
/* System calls, file operations and forks in short bursts, until the file named appears. */
#include <fcntl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

static long (*volatile make_call)(long, ...) = syscall;

__attribute__((noipa, optimize("O2"))) static long ask_parent(void)
{
	return make_call(SYS_getppid);
}

__attribute__((noipa)) static int use_file(void)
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
		int status;

		for (int i = 0; i < 10; i++)
			ask_parent();
		if (child == 0)
			_exit(use_file());
		if (wait(&status) < 0 || status)
			return 2;
		usleep(10000);
	}
	return count != 2;
}
