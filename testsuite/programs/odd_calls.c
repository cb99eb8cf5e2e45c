// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * System calls that tracers get wrong: awkward strings, wide arguments, a signal's return, a fork
 * and an exec. sched_yield marks where they start. With arguments, it ends by executing them.
 */
#include <fcntl.h>
#include <netinet/in.h>
#include <sched.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

static void open_awkward_paths(void)
{
	long page = sysconf(_SC_PAGESIZE);
	int file = memfd_create("path", 0);
	char *edge =
		mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	munmap(edge + page, page);
	openat(AT_FDCWD, strcpy(edge + page - sizeof("/no/edge"), "/no/edge"), O_RDONLY);

	/* Its page is not mapped until the kernel reads it. */
	if (write(file, "/no/untouched", sizeof("/no/untouched")) > 0)
		openat(AT_FDCWD, mmap(NULL, page, PROT_READ, MAP_PRIVATE, file, 0), O_RDONLY);
}

static void on_signal(int signal)
{
	(void)signal;
}

int main(int argc, char **argv)
{
	struct sockaddr_in address = { AF_INET, htons(8080), { htonl(INADDR_LOOPBACK) }, { 0 } };
	char data[8];

	sched_yield();
	close(77);
	open_awkward_paths();
	if (pread(77, data, 7, 0x123456789) > 0)
		return 1;
	mmap(NULL, 4096, PROT_READ, MAP_SHARED, 77, 0x123450000);
	connect(77, (struct sockaddr *)&address, sizeof(address));
	syscall(415, 1, 2, 3, 4, 5, 6); /* a gap in every table */
	sigaction(SIGUSR1, &(struct sigaction){ .sa_handler = on_signal, .sa_flags = SA_SIGINFO },
		  NULL);
	kill(getpid(), SIGUSR1);
	if (fork() == 0)
		_exit(3);
	wait(&(int){ 0 });
#ifdef __x86_64__
	/* i386's close, with rubbish in the upper half of its argument. */
	__asm__ volatile("int $0x80"
			 : "+a"((long){ 6 })
			 : "b"(0x7700000000L + 78)
			 : "r8", "r9", "r10", "r11", "memory");
#endif
	if (argc > 1)
		execv(argv[1], argv + 1);
	return 0;
}
