// SPDX-License-Identifier: GPL-2.0-or-later
/* A fixed run of system calls with recognisable arguments. */
#include <fcntl.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

int main(void)
{
	char path[32], data[777];
	int pair[2];

	/* Paths are copied to the stack so that their page is resident at entry. */
	strcpy(path, "/dev/zero");
	dup2(openat(AT_FDCWD, path, O_RDONLY), 77);
	if (read(77, data, 777) != 777 || pread(77, data, 7, 0x123456789) != 7)
		return 1;
	strcpy(path, "/no/such/file");
	syscall(SYS_openat, AT_FDCWD, path, O_RDONLY);
#ifdef SYS_open
	syscall(SYS_open, path, O_RDONLY);
#endif
	socketpair(AF_UNIX, SOCK_DGRAM, 0, pair);
	recv(pair[0], data, 5, MSG_DONTWAIT);
	return 0;
}
