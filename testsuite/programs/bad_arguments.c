// SPDX-License-Identifier: GPL-2.0-or-later
/* Passes unreadable pointers, absurd lengths and overlong strings to calls that then fail. */
#include <fcntl.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

int main(void)
{
	static char long_path[3000];
	struct iovec vector[20] = { { (void *)8, 5 } };
	char *words[] = { long_path, long_path, NULL };
	short short_address = 2;

	memset(long_path, '\n', sizeof(long_path) - 1);
	syscall(SYS_sched_yield);
	syscall(SYS_write, 99, 8, 4);
	syscall(SYS_writev, 99, vector, 1);
	syscall(SYS_writev, 99, -4096L, -1L);
	syscall(SYS_connect, 99, &short_address, -1);
	syscall(SYS_connect, 99, &short_address, 2);
	syscall(SYS_nanosleep, 8, 0);
	syscall(SYS_chdir, long_path);
	syscall(SYS_execve, 8, words, 8);
	return 0;
}
