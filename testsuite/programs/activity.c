// SPDX-License-Identifier: GPL-2.0-or-later
/* Known work for the kernel: files, memory, signals, a child and a terminal. */
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

static char data[1000];

static int use_file(void)
{
	struct iovec pieces[] = { { data, 11 }, { data, 22 } };
	int file = open("/tmp/sample", O_CREAT | O_RDWR, 0600);

	return write(file, data, 777) == 777 && writev(file, pieces, 2) == 33 &&
	       pread(file, data, 999, 700) == 110 && lseek(file, 5, SEEK_SET) == 5 &&
	       readv(file, pieces, 2) == 33 && read(open("/tmp/sample", O_WRONLY), data, 998) < 0;
}

static int use_memory(void)
{
	volatile char *page = mmap((void *)0x30000000, 0x30000, PROT_READ | PROT_WRITE,
				   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	page[0] = page[0x10000];
	page[0x10000] = 1;
	return munmap((void *)page, 0x30000) == 0;
}

static void ignore(int number)
{
	(void)number;
}

static int use_signals(void)
{
	sigset_t set;

	sigemptyset(&set);
	sigaddset(&set, SIGUSR2);
	signal(SIGUSR1, ignore);
	return sigprocmask(SIG_BLOCK, &set, NULL) == 0 && kill(getpid(), SIGUSR1) == 0;
}

static int use_child(void)
{
	pid_t child = fork();

	if (child == 0) {
		/* On the stack, so that the page is there to be read when the call starts. */
		char path[] = "/no/such/program";

		execl(path, path, NULL);
		_exit(7);
	}
	return waitpid(child, NULL, 0) == child && usleep(50000) == 0;
}

static int use_terminal(void)
{
	int master = posix_openpt(O_RDWR | O_NOCTTY);
	struct pollfd slave = { unlockpt(master) ? -1 : open(ptsname(master), O_RDWR | O_NOCTTY),
				POLLIN, 0 };

	return ioctl(slave.fd, TIOCSWINSZ, &(struct winsize){ 33, 111, 0, 0 }) == 0 &&
	       write(master, "typed\n", 6) == 6 && poll(&slave, 1, -1) == 1 &&
	       read(slave.fd, data, 50) == 6 && write(slave.fd, "shown", 5) == 5;
}

int main(void)
{
	return !(use_file() && use_memory() && use_signals() && use_child() && use_terminal());
}
